# Debian's Prometheus, promtool and node_exporter, unpacked into the cache. Installing them would
# start both servers on every interface.

# shellcheck source=../lab/cache.bash
. "$SOURCE_DIR/tests/lab/cache.bash"

# For setup_file: puts them first on PATH.
use_prometheus() {
	cached "$LAB_CACHE/prometheus" unpack_packages prometheus prometheus-node-exporter
	PATH=$LAB_CACHE/prometheus/usr/bin:$PATH
}
