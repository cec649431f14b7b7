/* The part of the Redis and Valkey module interface that this module uses. The servers' packages
 * ship no header, and hand out each function by name when a module loads. */
#ifndef BLOOMERY_REDIS_SERVER_H
#define BLOOMERY_REDIS_SERVER_H

#include <bloomery.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct context context;
typedef struct string string;
typedef struct key_handle key_handle;
typedef struct data_type data_type;
typedef struct command_handle command_handle;
typedef struct stream stream;
typedef struct digest digest;
typedef struct info_writer info_writer;
typedef struct info_reader info_reader;

enum { SERVER_OK = 0, SERVER_ERROR = 1 };
enum { OPEN_READ = 1, OPEN_WRITE = 2 };
enum { KEY_IS_EMPTY = 0, KEY_IS_STRING = 1 };
enum { HANDLES_READ_ERRORS = 1, HANDLES_ASYNC_LOADING = 4 };
enum { CONFIG_UNPREFIXED = 512 };
enum {
    IS_REPLICA = 1 << 3,
    IS_READ_ONLY = 1 << 4, /* a replica that takes writes from its primary alone */
    IS_LOADING = 1 << 13,
    SPEAKS_RESP3 = 1 << 22,
    IS_LOADING_ASYNC = 1 << 23
};

/* `words[0]` is the command's name. */
typedef int command(context *client, string **words, int count);

typedef struct type_methods {
    uint64_t version;
    void *(*rdb_load)(stream *from, int encoding);
    void (*rdb_save)(stream *to, void *value);
    void (*aof_rewrite)(stream *to, string *key, void *value);
    size_t (*mem_usage)(const void *value);
    void (*digest)(digest *to, void *value);
    void (*free)(void *value);
    void *unused_auxiliary[3];
    size_t (*free_effort)(string *key, const void *value);
    void *unused_unlink;
    void *(*copy)(string *from, string *to, const void *value);
    void *unused_later[5];
} type_methods;

enum { TYPE_METHODS_VERSION = 4 };

typedef long long number_getter(const char *name, void *setting);
typedef int number_setter(const char *name, long long number, void *setting, string **error);
typedef string *text_getter(const char *name, void *setting);
typedef int text_setter(const char *name, string *text, void *setting, string **error);

/* clang-format off */

/* What every server since Redis 7.0 has. */
#define REQUIRED_CALLS(CALL) \
    CALL(void, SetModuleAttribs, (context *, const char *name, int version, int interface)) \
    CALL(void, SetModuleOptions, (context *, int options)) \
    CALL(int, IsModuleNameBusy, (const char *name)) \
    CALL(void, Log, (context *, const char *level, const char *format, ...)) \
    CALL(int, CreateCommand, (context *, const char *name, command *, const char *flags, \
                              int first_key, int last_key, int key_step)) \
    CALL(command_handle *, GetCommand, (context *, const char *name)) \
    CALL(data_type *, CreateDataType, (context *, const char *name, int encoding, \
                                       const type_methods *)) \
    CALL(int, GetContextFlags, (context *)) \
    CALL(long long, Milliseconds, (void)) \
    \
    CALL(void *, Alloc, (size_t)) \
    CALL(void *, TryAlloc, (size_t)) \
    CALL(void, Free, (void *)) \
    CALL(size_t, MallocSize, (void *)) \
    \
    CALL(const char *, StringPtrLen, (const string *, size_t *size)) \
    CALL(int, StringToLongLong, (const string *, long long *)) \
    CALL(int, StringToDouble, (const string *, double *)) \
    CALL(string *, CreateStringPrintf, (context *, const char *format, ...)) \
    CALL(void, FreeString, (context *, string *)) \
    \
    CALL(key_handle *, OpenKey, (context *, string *name, int mode)) \
    CALL(void, CloseKey, (key_handle *)) \
    CALL(int, KeyType, (key_handle *)) \
    CALL(size_t, ValueLength, (key_handle *)) \
    CALL(const char *, StringDMA, (key_handle *, size_t *size, int mode)) \
    CALL(data_type *, ModuleTypeGetType, (key_handle *)) \
    CALL(void *, ModuleTypeGetValue, (key_handle *)) \
    CALL(int, ModuleTypeSetValue, (key_handle *, data_type *, void *value)) \
    \
    CALL(int, WrongArity, (context *)) \
    CALL(int, ReplyWithNull, (context *)) \
    CALL(int, ReplyWithBool, (context *, int)) \
    CALL(int, ReplyWithLongLong, (context *, long long)) \
    CALL(int, ReplyWithDouble, (context *, double)) \
    CALL(int, ReplyWithError, (context *, const char *)) \
    CALL(int, ReplyWithSimpleString, (context *, const char *)) \
    CALL(int, ReplyWithCString, (context *, const char *)) \
    CALL(int, ReplyWithStringBuffer, (context *, const void *, size_t)) \
    CALL(int, ReplyWithArray, (context *, long length)) \
    CALL(int, ReplyWithMap, (context *, long pairs)) \
    \
    CALL(int, ReplicateVerbatim, (context *)) \
    CALL(int, Replicate, (context *, const char *command, const char *format, ...)) \
    CALL(void, EmitAOF, (stream *, const char *command, const char *format, ...)) \
    CALL(void, SaveUnsigned, (stream *, uint64_t)) \
    CALL(void, SaveDouble, (stream *, double)) \
    CALL(void, SaveStringBuffer, (stream *, const void *, size_t)) \
    CALL(uint64_t, LoadUnsigned, (stream *)) \
    CALL(double, LoadDouble, (stream *)) \
    CALL(void *, LoadStringBuffer, (stream *, size_t *size)) \
    CALL(int, IsIOError, (stream *)) \
    CALL(void, DigestAddStringBuffer, (digest *, const void *, size_t)) \
    CALL(void, DigestEndSequence, (digest *)) \
    \
    CALL(int, RegisterInfoFunc, (context *, void (*)(info_writer *, int for_crash_report))) \
    CALL(int, InfoAddSection, (info_writer *, const char *name)) \
    CALL(int, InfoAddFieldCString, (info_writer *, const char *name, const char *)) \
    CALL(int, InfoAddFieldULongLong, (info_writer *, const char *name, unsigned long long)) \
    CALL(info_reader *, GetServerInfo, (context *, const char *section)) \
    CALL(const char *, ServerInfoGetFieldC, (info_reader *, const char *name)) \
    CALL(unsigned long long, ServerInfoGetFieldUnsigned, (info_reader *, const char *name, \
                                                          int *error)) \
    CALL(void, FreeServerInfo, (context *, info_reader *)) \
    \
    CALL(int, RegisterNumericConfig, (context *, const char *name, long long initial, \
                                      unsigned flags, long long least, long long most, \
                                      number_getter *, number_setter *, void *apply, \
                                      void *setting)) \
    CALL(int, RegisterStringConfig, (context *, const char *name, const char *initial, \
                                     unsigned flags, text_getter *, text_setter *, void *apply, \
                                     void *setting)) \
    CALL(int, LoadConfigs, (context *))

/* NULL on a server that lacks them. */
#define OPTIONAL_CALLS(CALL) \
    CALL(int, AddACLCategory, (context *, const char *name)) \
    CALL(int, SetCommandACLCategories, (command_handle *, const char *categories)) \
    CALL(int, LoadDefaultConfigs, (context *))

/* clang-format on */

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration. */
#define DECLARE_CALL(result, name, parameters) result(*name) parameters;
typedef struct server_calls {
    REQUIRED_CALLS(DECLARE_CALL)
    OPTIONAL_CALLS(DECLARE_CALL)
} server_calls;

extern server_calls server;

/* Fills in `server`. Returns the name of a required call that the server lacks, or NULL. */
const char *bind_server(context *loading);

/* Whether a word is `keyword`, in either case. */
bool is_keyword(const string *word, const char *keyword);

/* Replies "ERR CAUSE". */
int reply_with_cause(context *client, const char *cause);

#endif
