package com.sun.demo;

import java.util.function.IntUnaryOperator;
import javax.lang.model.SourceVersion;

/** A program in packages that the JDK uses too. Its own SourceVersion replaces the JDK's. */
public class Packages {
    static Object sink;

    static int rarely(int i) {
        if (i % 4 == 0) sink = new int[2];
        return i;
    }

    static int own(int i) { return rarely(i); }
    static int patched(int i) { return SourceVersion.rarely(i); }
    static int jdks(int i) { return new javax.naming.CompositeName().size(); }

    public static void main(String[] args) {
        for (IntUnaryOperator call : new IntUnaryOperator[] {Packages::own, Packages::patched, Packages::jdks})
            for (int i = 0; i < 40_000; i++) call.applyAsInt(i);
    }
}
