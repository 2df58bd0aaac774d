/** What a call is: its checked arguments, its shape and signature, and its entry in the flight recorder. */
@NullMarked
package dev.ringway.internal.call;

import org.jspecify.annotations.NullMarked;
