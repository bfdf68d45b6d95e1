package measured;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import measured.Model.*;

/** Pieces of a small service, written as such code usually is, with no thought for the compiler. */
public final class Cases {
    static final String[] PATHS = {"/users/1742", "/trips/88/legs", "/health/live", "/users/9/roles"};
    static final String[] HEADERS = {"Accept: text/html", "Host: example.org", "Connection: close", "Age: 3600"};
    static final String[] NUMBERS = {"17", "2048", "65535", "900"};
    static final byte[] PACKET = "0123456789abcdef0123456789abcdef".getBytes(StandardCharsets.US_ASCII);
    static final int[] LATENCIES = {12, 7, 31, 4, 18, 25, 9, 14};
    static final Pattern USER_PATH = Pattern.compile("/users/\\d+");
    static final BigDecimal TAX = new BigDecimal("1.19");
    static final Position DEPOT = new Position(3, 4);
    static final Fare[] FARES = {new Flat(250), new Metered(100, 80), new Free()};
    static final Comparator<Request> BY_SIZE = Comparator.comparingInt(Request::length).thenComparing(Request::path);
    static final Set<Permission> GRANTED = EnumSet.of(Permission.READ, Permission.AUDIT);
    static final ThreadLocal<StringBuilder> SCRATCH = ThreadLocal.withInitial(StringBuilder::new);

    static final List<Request> requests = new ArrayList<>();
    static final List<Listener> listeners = List.of(e -> e.kind(), e -> (int) e.at(), e -> e.kind() + 1);
    static final Map<String, Integer> routes = new HashMap<>();
    static final Map<String, Long> traffic = new HashMap<>();
    static final Map<Long, Account> accounts = new HashMap<>();
    static final Map<Leg, Position> midpoints = new HashMap<>();
    static final Map<Method, int[]> perMethod = new EnumMap<>(Method.class);
    static final Map<String, LongAdder> hits = new ConcurrentHashMap<>();
    static final Map<String, String> sessions = new HashMap<>();
    static final TreeMap<String, Integer> ring = new TreeMap<>();
    static final ArrayDeque<Request> pool = new ArrayDeque<>();
    static final LinkedList<Request> backlog = new LinkedList<>();
    static final PriorityQueue<Request> bySize = new PriorityQueue<>(Comparator.comparingLong(Request::receivedAt));
    static final AtomicReference<Window> seen = new AtomicReference<>(new Window(0, 0));
    static final ReentrantLock lock = new ReentrantLock();
    static final BitSet seats = new BitSet(256);
    static final ByteBuffer out = ByteBuffer.allocate(64);
    static final CRC32 checksum = new CRC32();
    static final Account house = new Account(900_001, "house");
    static final Event[] journal = new Event[16];
    static final Runnable[] tasks = new Runnable[16];
    static final int[] histogram = new int[33];
    static boolean verbose;
    static int counter;
    static Object response;
    static Position nearest = DEPOT;

    static {
        for (int i = 0; i < 8; i++) {
            var request = new Request(Method.values()[i & 3], PATHS[i & 3], 200 + 37 * i, 1000L * i);
            requests.add(request);
            pool.add(request);
            backlog.add(request);
            bySize.add(request);
            routes.put(PATHS[i & 3], i & 3);
            traffic.put(PATHS[i & 3], 4096L);
            ring.put(HEADERS[i & 3], i);
            perMethod.put(request.method(), new int[1]);
            accounts.put(500_000L + i, new Account(500_000L + i, "owner" + i));
            midpoints.put(new Leg(i, i + 1), new Position(i, i));
        }
    }

    private static Request request(int i) {
        return requests.get(i & 7);
    }

    private static void debug(String format, Object... arguments) {
        if (verbose) {
            System.err.printf(format, arguments);
        }
    }

    private static void debug(Supplier<String> message) {
        if (verbose) {
            System.err.println(message.get());
        }
    }

    private static int locked(IntSupplier action) {
        lock.lock();
        try {
            return action.getAsInt();
        } finally {
            lock.unlock();
        }
    }

    private static int[] bounds(int a, int b) {
        return new int[] {Math.min(a, b), Math.max(a, b)};
    }

    private static void admit(int load) {
        if (load % 4 == 0) {
            throw new Rejected("overloaded");
        }
    }

    private static void reserve(int load) {
        if (load % 2 == 0) {
            throw new Retry(load);
        }
    }

    // Text

    public static int headerName(int i) {
        String header = HEADERS[i & 3];
        return header.substring(0, header.indexOf(':')).hashCode();
    }

    public static int headerIs(int i) {
        return HEADERS[i & 3].regionMatches(true, 0, "host:", 0, 5) ? 1 : 0;
    }

    public static int normalizeHeader(int i) {
        return HEADERS[i & 3].toLowerCase(Locale.ROOT).length();
    }

    public static int pathSegments(int i) {
        return PATHS[i & 3].split("/").length;
    }

    public static int pathDepth(int i) {
        var cursor = new Cursor(PATHS[i & 3]);
        int depth = 0;
        while (cursor.more()) {
            if (cursor.take() == '/') {
                depth++;
            }
        }
        return depth;
    }

    public static int countDigits(int i) {
        int digits = 0;
        for (char c : PATHS[i & 3].toCharArray()) {
            if (Character.isDigit(c)) {
                digits++;
            }
        }
        return digits;
    }

    public static int matchesUserPath(int i) {
        return USER_PATH.matcher(PATHS[i & 3]).matches() ? 1 : 0;
    }

    public static int parsePort(int i) {
        return Integer.parseInt(NUMBERS[i & 3]);
    }

    public static int cacheKey(int i) {
        Request request = request(i);
        String key = request.path() + "#" + request.length();
        return routes.containsKey(key) ? 1 : 0;
    }

    public static int statusLine(int i) {
        var line = new StringBuilder();
        line.append("HTTP/1.1 ").append(200 + (i & 3)).append(" OK");
        response = line.toString();
        return line.length();
    }

    public static int reusedBuilder(int i) {
        StringBuilder line = SCRATCH.get();
        line.setLength(0);
        return line.append(PATHS[i & 3]).append(' ').append(i).length();
    }

    public static int encodeBody(int i) {
        byte[] body = HEADERS[i & 3].getBytes(StandardCharsets.UTF_8);
        out.clear().put(body);
        return body.length;
    }

    public static int decodeToken(int i) {
        return new String(PACKET, i & 7, 16, StandardCharsets.ISO_8859_1).hashCode();
    }

    public static int routeByName(int i) {
        return switch (PATHS[i & 3]) {
            case "/health/live" -> 1;
            case "/users/1742" -> 2;
            default -> PATHS[i & 3].startsWith("/trips") ? 3 : 4;
        };
    }

    public static int traceId(int i) {
        response = Long.toHexString(0x1234_5678_0000L + i);
        return i;
    }

    // Collections

    public static int totalLength(int i) {
        int total = i;
        for (Request request : requests) {
            total += request.length();
        }
        return total;
    }

    public static int largeRequests(int i) {
        List<Request> large = new ArrayList<>();
        for (Request request : requests) {
            if (request.length() > 300 + (i & 31)) {
                large.add(request);
            }
        }
        return large.size();
    }

    public static int streamedTotal(int i) {
        return requests.stream().filter(r -> r.length() > (i & 255)).mapToInt(Request::length).sum();
    }

    public static int snapshot(int i) {
        response = new ArrayList<>(requests);
        return i;
    }

    public static int routeOrDefault(int i) {
        return routes.getOrDefault(PATHS[i & 3], -1);
    }

    public static int sumRoutes(int i) {
        int total = i;
        for (Map.Entry<String, Integer> route : routes.entrySet()) {
            total += route.getKey().length() * route.getValue();
        }
        return total;
    }

    public static int addTraffic(int i) {
        Request request = request(i);
        return traffic.merge(request.path(), (long) request.length(), Long::sum).intValue();
    }

    public static int findAccount(int i) {
        Account account = accounts.get(500_000L + (i & 7));
        return account == null ? 0 : account.balance;
    }

    public static int findMidpoint(int i) {
        return (int) midpoints.get(new Leg(i & 7, (i & 7) + 1)).x();
    }

    public static int countByMethod(int i) {
        return ++perMethod.get(request(i).method())[0];
    }

    public static int countHit(int i) {
        hits.computeIfAbsent(PATHS[i & 3], path -> new LongAdder()).increment();
        return i;
    }

    public static int openAndCloseSession(int i) {
        sessions.put(NUMBERS[i & 3], PATHS[i & 3]);
        return sessions.remove(NUMBERS[i & 3]).length();
    }

    public static int shardOf(int i) {
        String shard = ring.ceilingKey(NUMBERS[i & 3]);
        return shard == null ? 0 : shard.length();
    }

    public static int borrowFromPool(int i) {
        Request request = pool.pollFirst();
        pool.addLast(request);
        return request.length() + i;
    }

    public static int rotateBacklog(int i) {
        Request request = backlog.removeFirst();
        backlog.addLast(request);
        return request.length() + i;
    }

    public static int reschedule(int i) {
        Request request = bySize.poll();
        bySize.offer(request);
        return request.length() + i;
    }

    public static int compareRequests(int i) {
        return BY_SIZE.compare(request(i), request(i >> 3));
    }

    public static int mayAudit(int i) {
        return GRANTED.contains((i & 1) == 0 ? Permission.AUDIT : Permission.WRITE) ? 1 : 0;
    }

    public static int methodOfCode(int i) {
        for (Method method : Method.values()) {
            if (method.ordinal() == (i & 3)) {
                return method.name().length();
            }
        }
        return -1;
    }

    public static int nextFreeSeat(int i) {
        seats.flip(i & 127);
        return seats.nextClearBit(i & 63);
    }

    public static int firstPage(int i) {
        int total = 0;
        for (Request request : requests.subList(0, 2 + (i & 3))) {
            total += request.length();
        }
        return total;
    }

    public static int replyWithPair(int i) {
        response = List.of(PATHS[i & 3], HEADERS[i & 3]);
        return i;
    }

    // Values

    public static int distanceToDepot(int i) {
        return (int) new Position(i, i + 2).minus(DEPOT).scaled(0.5).length();
    }

    public static int rememberNearest(int i) {
        var position = new Position(i & 63, i & 15);
        if (i % 8 == 0) {
            nearest = position;
        }
        return (int) position.length();
    }

    public static int approach(int i) {
        var position = new Position(i, 2 * i);
        for (int step = 0; step < 3 + (i & 1); step++) {
            position = position.minus(DEPOT).scaled(0.9);
        }
        return (int) position.x();
    }

    public static int windowsOverlap(int i) {
        return new Window(i, i + 10).overlaps(new Window(i & 255, 300)) ? 1 : 0;
    }

    public static int sumOfSlots(int i) {
        int total = 0;
        for (int slot : new Window(i & 15, 20)) {
            total += slot;
        }
        return total;
    }

    public static int configure(int i) {
        Timeouts timeouts = new Timeouts.Builder().connect(i).retries(3).build();
        return timeouts.connect() + timeouts.read() * timeouts.retries();
    }

    public static int publishConfiguration(int i) {
        response = new Timeouts.Builder().connect(i).retries(i & 3).build();
        return i;
    }

    public static int spread(int i) {
        int[] bounds = bounds(LATENCIES[i & 7], i & 31);
        return bounds[1] - bounds[0];
    }

    public static int priceJourney(int i) {
        return FARES[i % 3].cents(i);
    }

    public static int grossPrice(int i) {
        return BigDecimal.valueOf(1000 + i, 2).multiply(TAX).setScale(2, RoundingMode.HALF_UP).intValue();
    }

    public static int deadline(int i) {
        return (int) Instant.ofEpochSecond(1_700_000_000L + i).plus(Duration.ofSeconds(30)).getEpochSecond();
    }

    public static int dueDate(int i) {
        response = LocalDate.ofEpochDay(19_000 + (i & 1023));
        return i;
    }

    public static int backoff(int i) {
        long millis = TimeUnit.SECONDS.toMillis(1L << (i & 3));
        return (int) Math.min(millis + ThreadLocalRandom.current().nextInt(100), 5000);
    }

    public static int idHash(int i) {
        return new UUID(i, 31L * i).hashCode();
    }

    public static int accountHash(int i) {
        return house.hashCode() + i;
    }

    public static int openAccount(int i) {
        var account = new Account(i, PATHS[i & 3]);
        account.roles.add("user");
        response = account;
        return account.roles.size();
    }

    public static int optionalLength(int i) {
        return Optional.ofNullable(PATHS[i & 3]).filter(path -> path.startsWith("/")).map(String::length).orElse(0);
    }

    // Buffers and arrays

    public static int readHeader(int i) {
        ByteBuffer buffer = ByteBuffer.wrap(PACKET);
        return buffer.getInt(i & 15) + buffer.getShort(16);
    }

    public static int writeFrame(int i) {
        return out.clear().putInt(i).putLong(31L * i).put(PACKET, 0, 16).position();
    }

    public static int newFrame(int i) {
        response = ByteBuffer.allocate(48).putInt(i).put(PACKET).array();
        return i;
    }

    public static int checksumOf(int i) {
        checksum.reset();
        checksum.update(PACKET, 0, 16 + (i & 15));
        return (int) checksum.getValue();
    }

    public static int medianLatency(int i) {
        int[] sorted = LATENCIES.clone();
        sorted[0] = i & 63;
        Arrays.sort(sorted);
        return sorted[sorted.length / 2];
    }

    public static int payload(int i) {
        response = Arrays.copyOfRange(PACKET, 4, 20 + (i & 7));
        return i;
    }

    public static int recordLatency(int i) {
        return ++histogram[32 - Integer.numberOfLeadingZeros(Objects.checkIndex(i, 1 << 30))];
    }

    public static int letterCounts(int i) {
        int[] counts = new int[128];
        String path = PATHS[i & 3];
        for (int at = 0; at < path.length(); at++) {
            counts[path.charAt(at)]++;
        }
        return counts['s'];
    }

    // Events, threads and failures

    public static int journalEvent(int i) {
        journal[i & 15] = new Event(i & 3, i, request(i));
        return i;
    }

    public static int notifyListeners(int i) {
        var event = new Event(i & 3, i, house);
        int total = 0;
        for (int index = 0; index < listeners.size(); index++) {
            total += listeners.get(index).on(event);
        }
        return total;
    }

    public static int submitTask(int i) {
        Request request = request(i);
        tasks[i & 15] = () -> counter += request.length() + i;
        return i;
    }

    public static int completeAtOnce(int i) {
        response = CompletableFuture.completedFuture(request(i)).thenApply(Request::path);
        return i;
    }

    public static int widenSeen(int i) {
        return seen.updateAndGet(window -> new Window(0, Math.max(window.to(), i))).to();
    }

    public static int underLock(int i) {
        return locked(() -> counter += i & 3);
    }

    public static int depositToHouse(int i) {
        return house.deposit(i & 1);
    }

    public static int timed(int i) {
        try (var span = new Span(i)) {
            return LATENCIES[i & 7];
        }
    }

    public static int logWithArguments(int i) {
        debug("request %s to %s", request(i).method(), request(i).path());
        return i + 1;
    }

    public static int logLazily(int i) {
        debug(() -> "request " + i);
        return i + 1;
    }

    public static int shedLoad(int i) {
        try {
            admit(i);
            return 200;
        } catch (Rejected rejected) {
            response = rejected;
            return 503;
        }
    }

    public static int retryLater(int i) {
        try {
            reserve(i);
            return 0;
        } catch (Retry retry) {
            return retry.after;
        }
    }

    public static int breadcrumbs(int i) {
        Link trail = null;
        for (int depth = 0; depth < 4; depth++) {
            trail = new Link(i + depth, trail);
        }
        response = trail;
        return trail.value();
    }
}
