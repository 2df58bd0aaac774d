/**
 * Plans, and what algorithms use to write them. A plan is one rank's part in one collective, as rounds of steps over
 * numbered blocks. It knows no sizes, types or transports.
 */
@NullMarked
package dev.ringway.internal.engine.plan;

import org.jspecify.annotations.NullMarked;
