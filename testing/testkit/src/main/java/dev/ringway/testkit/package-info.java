/** The conformance suite that every back end and transport runs. It needs no test framework. */
@NullMarked
package dev.ringway.testkit;

import org.jspecify.annotations.NullMarked;
