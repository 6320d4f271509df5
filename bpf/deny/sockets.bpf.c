/* Hooks on the sockets of one cgroup's processes. A result of 0 fails the call with EPERM. */
#include <linux/bpf.h>
#include <linux/in.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#include "bpf/deny/marks.h"

char licence[] SEC("license") = "Dual MIT/GPL";

enum {
    SOCK_RAW = 3,
};

/* Set before loading. The first rule that holds an endpoint decides. */
const volatile __u32 rule_count;
const volatile struct socket_rule rules[POLICY_RULES_MAX];

/* Global, so that it is verified once and not for each rule. */
__noinline int rule_holds(__u64 index, const struct endpoint *endpoint)
{
    return endpoint && index < POLICY_RULES_MAX &&
           range_holds((const struct range *)&rules[index].range, endpoint);
}

static __always_inline int is_allowed(struct endpoint endpoint)
{
    endpoint_settle(&endpoint);
    for (__u64 i = 0; i < POLICY_RULES_MAX && i < rule_count; i++) {
        if (rule_holds(i, &endpoint))
            return rules[i].allows & 1;
    }
    return true;
}

static __always_inline int judge_v4(const struct bpf_sock_addr *to)
{
    return is_allowed((struct endpoint){{0, 0, bpf_htonl(0xffff), to->user_ip4}, to->user_port});
}

static __always_inline int judge_v6(const struct bpf_sock_addr *to)
{
    return is_allowed((struct endpoint){
        {to->user_ip6[0], to->user_ip6[1], to->user_ip6[2], to->user_ip6[3]}, to->user_port});
}

SEC("cgroup/connect4")
int on_connect_v4(const struct bpf_sock_addr *to)
{
    return judge_v4(to);
}

SEC("cgroup/connect6")
int on_connect_v6(const struct bpf_sock_addr *to)
{
    return judge_v6(to);
}

SEC("cgroup/sendmsg4")
int on_send_v4(const struct bpf_sock_addr *to)
{
    return judge_v4(to);
}

SEC("cgroup/sendmsg6")
int on_send_v6(const struct bpf_sock_addr *to)
{
    return judge_v6(to);
}

/* Raw, ICMP, SCTP and multipath sockets would pass the hooks above unjudged. */
SEC("cgroup/sock_create")
int on_socket(const struct bpf_sock *socket)
{
    return socket->type != SOCK_RAW &&
           (socket->protocol == IPPROTO_TCP || socket->protocol == IPPROTO_UDP);
}
