/** The loop behind {@link dev.ringway.Elastic}, which takes each step exactly once while ranks come and go. */
@NullMarked
package dev.ringway.internal.elastic;

import org.jspecify.annotations.NullMarked;
