#include "command.h"

extern const command build_command, add_command, remove_command, check_command, dedup_command,
    merge_command, plan_command, info_command, verify_command, explain_command;
extern const command audit_command, rebuild_command;
extern const command push_command, pull_command;

extern const command password_build_command, password_check_command, url_build_command,
    url_check_command;

/* clang-format off */
const command *const all_commands[] = {
    &build_command,
    &add_command,
    &remove_command,
    &check_command,
    &dedup_command,
    &merge_command,
    &plan_command,
    &info_command,
    &verify_command,
    &explain_command,
    &audit_command,
    &rebuild_command,
    &password_build_command,
    &password_check_command,
    &url_build_command,
    &url_check_command,
    &push_command,
    &pull_command,
    NULL,
};
/* clang-format on */
