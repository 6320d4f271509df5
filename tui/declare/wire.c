#include "tui/declare/wire.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct socket_folder socket_folder(void)
{
    struct socket_folder folder;

    (void)snprintf(folder.path, sizeof folder.path, FOLDER_FORMAT, geteuid());
    return folder;
}

bool socket_folder_is_private(const struct socket_folder *folder)
{
    struct stat status;

    return lstat(folder->path, &status) == 0 && S_ISDIR(status.st_mode) &&
           status.st_uid == geteuid() && !(status.st_mode & (S_IRWXG | S_IRWXO));
}

struct sockaddr_un socket_address(const struct socket_folder *folder, int64_t pid)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    (void)snprintf(address.sun_path, sizeof address.sun_path, "%s/%" PRId64 ".socket", folder->path,
                   pid);
    return address;
}
