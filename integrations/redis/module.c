/* Loading: the data type, the settings and the table of commands. */
#include "commands.h"
#include "persistence.h"

#define WRITES "write deny-oom"
#define READS "readonly fast"

typedef struct registration {
    const char *name;
    command *run;
    const char *flags;
    const char *categories; /* for ACLs, on servers that let a module say */
    int last_key;
} registration;

static const registration commands[] = {
    {"bf.reserve", bf_reserve, WRITES, "bloom write fast", 1},
    {"bf.add", bf_add, WRITES, "bloom write", 1},
    {"bf.madd", bf_madd, WRITES, "bloom write", 1},
    {"bf.insert", bf_insert, WRITES, "bloom write", 1},
    {"bf.exists", bf_exists, READS, "bloom read", 1},
    {"bf.mexists", bf_mexists, READS, "bloom read", 1},
    {"bf.card", bf_card, READS, "bloom read fast", 1},
    {"bf.info", bf_info, READS, "bloom read fast", 1},
    {"bf.debug", bf_debug, READS, "bloom read", 1},
    {"bf.scandump", bf_scandump, READS, "bloom read", 1},
    {"bf.loadchunk", bf_loadchunk, WRITES, "bloom write", 1},

    {"bf.create", bf_create, WRITES, "bloom write", 1},
    {"bf.counting", bf_counting, WRITES, "bloom write", 1},
    {"bf.window", bf_window, WRITES, "bloom write", 1},
    {"bf.del", bf_del, "write fast", "bloom write fast", 1},
    {"bf.mdel", bf_mdel, "write", "bloom write", 1},
    {"bf.merge", bf_merge, WRITES, "bloom write", -1},
    {"bf.addpacked", bf_addpacked, WRITES, "bloom write", 1},
    {"bf.existspacked", bf_existspacked, "readonly", "bloom read", 1},
    {"bf.report", bf_report, READS, "bloom read fast", 1},
    {"bf.stats", bf_stats, "readonly", "bloom read", 1},
};

static bool register_commands(context *loading) {
    bool has_categories =
        server.AddACLCategory != NULL && server.AddACLCategory(loading, "bloom") == SERVER_OK;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const registration *next = &commands[i];
        if (server.CreateCommand(loading, next->name, next->run, next->flags, 1, next->last_key,
                                 1) != SERVER_OK) {
            return false;
        }
        if (has_categories) {
            server.SetCommandACLCategories(server.GetCommand(loading, next->name),
                                           next->categories);
        }
    }
    return true;
}

__attribute__((visibility("default"))) command RedisModule_OnLoad;

int RedisModule_OnLoad(context *loading, string **words, int count) {
    const char *missing = bind_server(loading);
    if (missing != NULL) {
        if (server.Log != NULL) {
            server.Log(NULL, "warning", "Bloomery needs Redis 7.0 or later, for %s", missing);
        }
        return SERVER_ERROR;
    }
    if (server.IsModuleNameBusy("bf")) {
        server.Log(NULL, "warning", "Bloomery replaces the module named bf; load only one of them");
        return SERVER_ERROR;
    }
    server.SetModuleAttribs(loading, "bf", MODULE_VERSION, 1);
    server.SetModuleOptions(loading, HANDLES_READ_ERRORS | HANDLES_ASYNC_LOADING);
    filter_type = server.CreateDataType(loading, TYPE_NAME, TYPE_ENCODING, &filter_methods);
    bool is_ready = filter_type != NULL && configure(loading, words, count) &&
                    register_commands(loading) &&
                    server.RegisterInfoFunc(loading, write_info_section) == SERVER_OK;
    return is_ready ? SERVER_OK : SERVER_ERROR;
}
