/** Decides which back end takes a call, and does the staging and the checks between ranks that a library needs. */
@NullMarked
package dev.ringway.internal.dispatch;

import org.jspecify.annotations.NullMarked;
