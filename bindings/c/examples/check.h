/* Ends an example if a call fails. */
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>

#include "posse.h"

#define CHECK(call)                                                          \
    do {                                                                     \
        if ((call) != POSSE_STATUS_OK) {                                     \
            fprintf(stderr, "line %d: %s\n", __LINE__, posse_last_error());  \
            exit(EXIT_FAILURE);                                              \
        }                                                                    \
    } while (0)

#endif
