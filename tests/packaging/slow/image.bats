#!/usr/bin/env bats
# The Containerfile, run by buildah. Its base is a Debian 12 from mmdebstrap, not a registry's.

load ../../helpers
load ../../lab/cache
load common

buildah() {
	command buildah --root "$BATS_FILE_TMPDIR/images" --runroot "$BATS_FILE_TMPDIR/run" \
		--storage-driver vfs "$@"
}

setup_file() {
	local base
	needs_git
	[ "$(id -u)" = 0 ] || skip "a fresh root needs root"
	debian_mirrors | grep -q ' bookworm ' || skip "this is not Debian 12"
	export BUILDAH_ISOLATION=chroot
	cd "$BATS_FILE_TMPDIR" || return
	debian_mirrors >sources.list
	apt-config dump | grep -i '^Acquire::https\?::Proxy' >apt.conf || true
	logged mmdebstrap --variant=apt --aptopt="$PWD/apt.conf" '' base.tar sources.list
	base=$(buildah from scratch)
	logged buildah add "$base" base.tar /
	logged buildah commit --rm "$base" base
	tar xf "$("$SOURCE_DIR/packaging/make-tarball")"
	cd rdmacost-*/ || return
	IMAGE=$(yq -r '.spec.template.spec.containers[0].image' packaging/kubernetes/daemonset.yaml)
	logged buildah build --pull-never --build-arg BASE=base -f packaging/Containerfile -t "$IMAGE" .
	CONTAINER=$(buildah from --pull-never "$IMAGE")
	export IMAGE CONTAINER
}

@test "the image reports, has BPF, and is of the version that the DaemonSet names" {
	run -0 buildah inspect --type image "$IMAGE"
	json_is .OCIv1.config.Entrypoint '["rdmacost"]'
	run -0 buildah run "$CONTAINER" rdmacost --example spark --format prometheus
	same "$output" "$(rdmacost --example spark --format prometheus)"
	contains "$output" "rdmacost_build_info{version=\"${IMAGE#*:}\"}"
	run -0 buildah run "$CONTAINER" ldd /usr/bin/rdmacost
	contains "$output" libbpf.so.1
	run -1 buildah run "$CONTAINER" test -e /usr/bin/gcc
}

@test "the DaemonSet's command finds its tools there, and writes the metrics" {
	local script
	script=$(yq -r '.spec.template.spec.containers[0].command[2]' \
		"$SOURCE_DIR/packaging/kubernetes/daemonset.yaml")
	run -0 buildah run --volume "$BATS_TEST_TMPDIR:/textfile" "$CONTAINER" \
		sh -ec "${script/sleep 300/sleep 0; break}"
	grep -q '^rdmacost_functions ' "$BATS_TEST_TMPDIR/rdmacost.prom"
}
