/**
 * The UCC back end, {@code RINGWAY_BACKEND=ucc}. Each group has a UCC context and a team of its own, so groups share no
 * lock and fail apart. {@link dev.ringway.ucc.Api} describes UCC's header, and {@link dev.ringway.ucc.Ucc} its
 * functions.
 */
@NullMarked
package dev.ringway.ucc;

import org.jspecify.annotations.NullMarked;
