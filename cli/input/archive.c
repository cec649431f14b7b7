/* Compressed files and archives, through libarchive. A compressed file has one member. */
#include "stream.h"

#include "report.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct archive_stream {
    stream stream;
    struct archive *archive;
    bool has_paths;
    char *label; /* "list.zip(a.txt)" */
    FILE *spool;
    locale_t utf8;
    la_int64_t packed_bytes; /* that libarchive was given */
    char packed[CODED_BYTES];
} archive_stream;

/* Only the decoder that the signature names is on, so what it gives is never decoded twice. */
static const struct {
    int (*enable)(struct archive *archive);
    bool has_paths;
    bool seeks; /* its table of contents is at the end, and shows that nothing is missing */
} decoders[] = {
    [BZIP2] = {archive_read_support_filter_bzip2, false, false},
    [XZ] = {archive_read_support_filter_xz, false, false},
    [ZSTD] = {archive_read_support_filter_zstd, false, false},
    [LZ4] = {archive_read_support_filter_lz4, false, false},
    [TAR] = {archive_read_support_format_tar, true, false},
    [ZIP] = {archive_read_support_format_zip_seekable, true, true},
    [SEVEN_ZIP] = {archive_read_support_format_7zip, true, true},
};

static _Noreturn void fail_in_archive(const archive_stream *self) {
    const char *cause = archive_error_string(self->archive);
    fail_to_unpack(&self->stream, cause != NULL ? cause : "its contents cannot be found");
}

static size_t read_member(stream *base, char *to, size_t room) {
    archive_stream *self = (archive_stream *)base;
    la_ssize_t size = archive_read_data(self->archive, to, room);
    if (size < 0) {
        fail_in_archive(self);
    }
    return (size_t)size;
}

/* What macOS adds to the archives that it makes. */
static bool is_clutter(const char *path) {
    const char *name = basename(path);
    return strncmp(name, "._", 2) == 0 || strcmp(name, ".DS_Store") == 0;
}

static void name_member(archive_stream *self, const char *path) {
    const char *outer = self->stream.below->name;
    if (strcmp(path, "[Content_Types].xml") == 0 || strcmp(path, "META-INF/manifest.xml") == 0) {
        fail("%s: is " OFFICE_REFUSAL, outer);
    }
    free(self->label);
    self->label = format_text("%s(%s)", outer, path);
    self->stream.name = self->label;
    self->stream.member = path;
}

/* NULL at the end. libarchive gives names in the locale's encoding, and drops those that do not
 * fit it. A warning is about such a name, not about the bytes. */
static struct archive_entry *next_entry(archive_stream *self) {
    struct archive_entry *entry = NULL;
    self->stream.name = self->stream.below->name;
    locale_t usual = uselocale(self->utf8);
    int result = archive_read_next_header(self->archive, &entry);
    if (result != ARCHIVE_OK && result != ARCHIVE_WARN && result != ARCHIVE_EOF) {
        fail_in_archive(self);
    }
    uselocale(usual);
    return result != ARCHIVE_EOF ? entry : NULL;
}

static bool next_member(stream *base) {
    archive_stream *self = (archive_stream *)base;
    for (struct archive_entry *entry; (entry = next_entry(self)) != NULL;) {
        if (!self->has_paths) {
            if (archive_filter_count(self->archive) < 2) {
                fail_to_unpack(base, "its header is not whole");
            }
            return true;
        }
        const char *path = archive_entry_pathname(entry);
        path = path != NULL ? path : "?";
        /* Not just regular files: what was packed from a pipe is listed as one. */
        mode_t type = archive_entry_filetype(entry);
        if (type != AE_IFDIR && type != AE_IFLNK && !is_clutter(path)) {
            name_member(self, path);
            if (archive_entry_is_encrypted(entry)) {
                fail("%s: is encrypted; unpack it first", base->name);
            }
            return true;
        }
    }
    /* The bzip2 decoder takes a part whose header is cut or damaged for the end. */
    if (!self->has_paths && archive_filter_bytes(self->archive, -1) < self->packed_bytes) {
        fail_to_unpack(base, "other bytes follow its last whole part");
    }
    return false;
}

static void close_archive(stream *base) {
    archive_stream *self = (archive_stream *)base;
    archive_read_free(self->archive);
    free(self->label);
    if (self->utf8 != NULL) {
        freelocale(self->utf8);
    }
    if (self->spool != NULL) {
        fclose(self->spool);
    }
}

static la_ssize_t read_below(struct archive *archive, void *context, const void **bytes) {
    (void)archive;
    archive_stream *self = context;
    *bytes = self->packed;
    la_ssize_t size = (la_ssize_t)read_stream(self->stream.below, self->packed, CODED_BYTES);
    self->packed_bytes += size;
    return size;
}

/* Copies the bytes below to a file with no name, and returns its descriptor. */
static int spool(archive_stream *self) {
    const char *folder = getenv("TMPDIR");
    folder = folder != NULL && *folder != '\0' ? folder : "/var/tmp";
    char *path = format_text("%s/bloomery-XXXXXX", folder);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0 || unlink(path) != 0 || (self->spool = fdopen(descriptor, "w")) == NULL) {
        fail_system(folder, "make a temporary file");
    }
    free(path);
    for (size_t size; (size = read_stream(self->stream.below, self->packed, CODED_BYTES)) > 0;) {
        if (fwrite(self->packed, 1, size, self->spool) != size || fflush(self->spool) != 0) {
            fail_system(folder, "write a temporary file");
        }
    }
    return descriptor;
}

static int open_seekable(archive_stream *self) {
    stream *below = self->stream.below;
    int descriptor = below->seekable >= 0 ? below->seekable : spool(self);
    below->has_ended = true;
    self->stream.may_wait = false;
    lseek(descriptor, 0, SEEK_SET);
    return archive_read_open_fd(self->archive, descriptor, CODED_BYTES);
}

stream *open_archive_stream(stream *below, packing format) {
    archive_stream *self = stack_stream(below, sizeof *self);
    self->stream.read = read_member;
    self->stream.next_member = next_member;
    self->stream.close = close_archive;
    self->has_paths = decoders[format].has_paths;
    self->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    self->archive = archive_read_new();
    if (self->archive == NULL) {
        fail_system(below->name, "unpack");
    }
    decoders[format].enable(self->archive);
    if (!self->has_paths) {
        archive_read_support_format_raw(self->archive);
        archive_read_support_format_empty(self->archive);
    }
    int result = decoders[format].seeks
                     ? open_seekable(self)
                     : archive_read_open(self->archive, self, NULL, read_below, NULL);
    if (result != ARCHIVE_OK) {
        fail_in_archive(self);
    }
    return &self->stream;
}
