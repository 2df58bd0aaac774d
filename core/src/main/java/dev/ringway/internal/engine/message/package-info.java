/** Point-to-point messages: their protocol over lanes, and their matching to receives. */
@NullMarked
package dev.ringway.internal.engine.message;

import org.jspecify.annotations.NullMarked;
