// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <linux/ethtool.h>
#include <linux/ethtool_netlink.h>
#include <linux/genetlink.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <string.h>
#include <sys/ioctl.h>

#include "base/record.h"
#include "host/query/netlink.h"
#include "host/query/queries.h"

enum {
	MOST_STATISTICS = 32768,
	/* The kernel takes no size, and the number grows if channels are added between two calls.
	 */
	STATISTICS_ROOM = 2 * MOST_STATISTICS,
};

static void on_link_state(const struct nlmsghdr *message, void *out)
{
	struct attributes found;
	uint64_t state;

	netlink_parse(message, GENL_HDRLEN, &found);
	if (!netlink_get_number(found.of[ETHTOOL_A_LINKSTATE_EXT_STATE], &state))
		return;
	record_begin(out, "cable");
	record_number(out, "absent", state == ETHTOOL_LINK_EXT_STATE_NO_CABLE);
	record_end(out);
}

int query_no_cable(const char *argument, struct buffer *out)
{
	AUTO_NETLINK struct mnl_socket *socket = NULL;
	struct netlink_request request;
	struct nlmsghdr *message;
	struct nlattr *header;
	uint16_t family;
	int err;

	if (strlen(argument) >= IFNAMSIZ)
		return -EINVAL;
	err = netlink_open_generic(ETHTOOL_GENL_NAME, &socket, &family);
	if (err)
		return err;
	message = netlink_start_generic(&request, family, ETHTOOL_MSG_LINKSTATE_GET, 0);
	header = mnl_attr_nest_start(message, ETHTOOL_A_LINKSTATE_HEADER);
	mnl_attr_put_strz(message, ETHTOOL_A_HEADER_DEV_NAME, argument);
	mnl_attr_nest_end(message, header);
	return netlink_ask(socket, message, on_link_state, out);
}

/* Netlink does not offer a driver's own statistics. */
static int ethtool_ioctl(const char *netdev, void *command)
{
	AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq request = { .ifr_data = command };

	if (strlen(netdev) >= IFNAMSIZ)
		return -EINVAL;
	memcpy(request.ifr_name, netdev, strlen(netdev));
	return fd < 0 || ioctl(fd, SIOCETHTOOL, &request) ? -errno : 0;
}

static int check_statistics_fit(const char *netdev)
{
	AUTO_FREE struct ethtool_sset_info *sets = xcalloc(1, sizeof(*sets) + sizeof(*sets->data));

	sets->cmd = ETHTOOL_GSSET_INFO;
	sets->sset_mask = 1 << ETH_SS_STATS;
	return ethtool_ioctl(netdev, sets) ?: (sets->data[0] > MOST_STATISTICS ? -E2BIG : 0);
}

int query_statistic(const char *argument, struct buffer *out)
{
	AUTO_FREE struct ethtool_gstrings *names =
		xcalloc(1, sizeof(*names) + STATISTICS_ROOM * ETH_GSTRING_LEN);
	AUTO_FREE struct ethtool_stats *values =
		xcalloc(1, sizeof(*values) + STATISTICS_ROOM * sizeof(*values->data));
	AUTO_FREE char *netdev = xstrdup(argument);
	char *name = netdev;
	int err;

	strsep(&name, "/");
	names->cmd = ETHTOOL_GSTRINGS;
	names->string_set = ETH_SS_STATS;
	values->cmd = ETHTOOL_GSTATS;
	err = check_statistics_fit(netdev)	   ?:
		      ethtool_ioctl(netdev, names) ?:
						     ethtool_ioctl(netdev, values);
	if (err || names->len != values->n_stats)
		return err ?: -EAGAIN;
	for (size_t i = 0; name && i < names->len; i++) {
		if (strncmp((char *)names->data + i * ETH_GSTRING_LEN, name, ETH_GSTRING_LEN) != 0)
			continue;
		record_begin(out, "statistic");
		record_number(out, "value", values->data[i]);
		record_end(out);
	}
	return 0;
}

int query_queues(const char *argument, struct buffer *out)
{
	struct ethtool_channels channels = { .cmd = ETHTOOL_GCHANNELS };
	struct ethtool_ringparam rings = { .cmd = ETHTOOL_GRINGPARAM };
	int no_channels = ethtool_ioctl(argument, &channels);
	int no_rings = ethtool_ioctl(argument, &rings);

	if (no_channels && no_channels != -EOPNOTSUPP)
		return no_channels;
	if (no_rings && no_rings != -EOPNOTSUPP)
		return no_rings;
	record_begin(out, "queues");
	if (!no_channels)
		record_number(out, "channels",
			      (uint64_t)channels.combined_count + channels.rx_count +
				      channels.tx_count);
	if (!no_channels && channels.tx_count)
		record_number(out, "receiving",
			      (uint64_t)channels.combined_count + channels.rx_count);
	if (!no_rings) {
		record_number(out, "rx", rings.rx_pending);
		record_number(out, "tx", rings.tx_pending);
	}
	record_end(out);
	return 0;
}
