/* Taking one password from the user, so that it is neither shown nor left behind. */
#ifndef BLOOMERY_CLI_SECRET_H
#define BLOOMERY_CLI_SECRET_H

#include <bloomery.h>

/* Prompts without echo on a terminal, and otherwise reads all of standard input, which must be one
 * line. The bytes stay valid until forget_secret, which also runs at exit. */
bloomery_key read_secret(const char *prompt);

void forget_secret(void);

#endif
