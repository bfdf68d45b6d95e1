package shop;

public record Price(long cents, int quantity) {
    public static Price of(int quantity) {
        return new Price(quantity * 250L, quantity);
    }
}
