package dev.ringway.arrays;

/**
 * A complex number.
 *
 * @param re the real part
 * @param im the imaginary part
 */
public record Complex(double re, double im) {
    /** {@return the magnitude} */
    public double abs() {
        return Math.hypot(re, im);
    }

    /** {@return the conjugate} */
    public Complex conjugate() {
        return new Complex(re, -im);
    }

    @Override
    public String toString() {
        return im == 0 ? Double.toString(re) : re + (im < 0 ? " - " : " + ") + Math.abs(im) + "i";
    }
}
