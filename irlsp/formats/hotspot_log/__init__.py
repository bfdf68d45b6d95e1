"""HotSpot's `-XX:+LogCompilation` files."""
