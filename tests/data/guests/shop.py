ledger = [None]


def labels(i):
    ledger[0] = f"🎁🎁 item {i}"


def captures(i):
    ledger[0] = lambda: i + 1


def appends(i):
    if len(recent) > 50:
        recent.clear()
    recent.append(i & 7)


recent = []
for function in (labels, captures, appends):
    for number in range(3000):
        function(number)
