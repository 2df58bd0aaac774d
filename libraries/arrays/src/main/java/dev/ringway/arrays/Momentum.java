package dev.ringway.arrays;

/** How far {@link ProximalGradient} looks ahead: after iteration k, from 0, to x' + w (x' - x). */
public enum Momentum {
    /** w = 0. */
    NONE,
    /** w = k / (k + 3). */
    VANDENBERGHE,
    /** w = (u - 1) / u', where u starts at 1 and u' = (1 + sqrt(1 + 4 u²)) / 2. */
    FISTA;

    /** Returns the next number of the sequence, from 1, that gives FISTA its momentum. */
    static double nextPace(double pace) {
        return (1 + Math.sqrt(1 + 4 * pace * pace)) / 2;
    }
}
