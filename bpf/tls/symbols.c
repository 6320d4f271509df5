#include "bpf/tls/symbols.h"

#include <gelf.h>

#include "core/base/strings.h"

/* The agent chooses the file, and the helper reads these tables whole. */
#define TABLE_SIZE_MAX (64 * MIB)

static const char *const names[SSL_FUNCTION_COUNT] = {
    [SSL_READ] = "SSL_read",   [SSL_READ_EX] = "SSL_read_ex",   [SSL_FREE] = "SSL_free",
    [SSL_WRITE] = "SSL_write", [SSL_WRITE_EX] = "SSL_write_ex",
};

static bool read_header(Elf *elf, size_t section, GElf_Shdr *header)
{
    return gelf_getshdr(elf_getscn(elf, section), header) != NULL;
}

static size_t file_offset(Elf *elf, const GElf_Sym *symbol)
{
    GElf_Shdr code;

    if (!read_header(elf, symbol->st_shndx, &code) || !(code.sh_flags & SHF_EXECINSTR) ||
        symbol->st_value - code.sh_addr >= code.sh_size)
        return 0;
    return symbol->st_value - code.sh_addr + code.sh_offset;
}

static void search_table(Elf *elf, Elf_Scn *table, const GElf_Shdr *header,
                         struct ssl_symbols *symbols)
{
    GElf_Shdr strings;
    GElf_Sym symbol;

    if (!read_header(elf, header->sh_link, &strings) || (strings.sh_flags & SHF_COMPRESSED) ||
        MAX(header->sh_size, strings.sh_size) > TABLE_SIZE_MAX)
        return;

    Elf_Data *data = elf_getdata(table, NULL);

    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF)
            continue;

        const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);

        for (size_t function = 0; function < SSL_FUNCTION_COUNT; function++) {
            if (text_equal(name, names[function]))
                symbols->offsets[function] = file_offset(elf, &symbol);
        }
    }
}

bool ssl_symbols_find(int file, struct ssl_symbols *symbols)
{
    *symbols = (struct ssl_symbols){0};
    if (elf_version(EV_CURRENT) == EV_NONE)
        return false;

    /* Read rather than mapped, since a mapped file that shrinks would end the helper. */
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);

    if (!elf)
        return false;
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
        GElf_Shdr header;

        if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNSYM) {
            search_table(elf, section, &header, symbols);
            break;
        }
    }
    elf_end(elf);
    return symbols->offsets[SSL_READ] && symbols->offsets[SSL_WRITE];
}
