/* What the two ends of a channel agree on. Private to them. */
#pragma once

#include <sys/socket.h>
#include <sys/stat.h>

#include "tui/declare/channel.h"

/* Not under $TMPDIR or $XDG_RUNTIME_DIR, which sudo and harnesses change. Takes a uid. */
#define FOLDER_FORMAT "/tmp/sysalibi-%u"

/* On the socket's file, where it shows through links and mounts, and to any environment. */
#define ANSWERING_MARK S_ISVTX

struct packet {
    int64_t topic;
    int64_t time_ns;
};

struct socket_folder {
    char path[32];
};

struct socket_folder socket_folder(void);

/* Whether it is there, and nobody else can have put anything in it. */
bool socket_folder_is_private(const struct socket_folder *folder);

struct sockaddr_un socket_address(const struct socket_folder *folder, int64_t pid);
