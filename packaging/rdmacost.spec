# rpmbuild -tb rdmacost-VERSION.tar.gz [--without bpf]

# BPF takes libbpf 1.0, which RHEL 8 lacks.
%if 0%{?rhel} == 8
%bcond_with bpf
%else
%bcond_without bpf
%endif

Name:           rdmacost
Version:        0.1.0
Release:        1%{?dist}
Summary:        Show what RDMA NICs cost a host, and get it back safely
License:        GPL-2.0-only OR BSD-2-Clause
Source0:        %{name}-%{version}.tar.gz

%if %{with bpf}
BuildRequires:  bpftool
BuildRequires:  clang
BuildRequires:  pkgconfig(libbpf) >= 1.0
%endif
BuildRequires:  gcc
BuildRequires:  meson >= 0.56
BuildRequires:  pkgconfig(json-c) >= 0.13
BuildRequires:  pkgconfig(libarchive)
BuildRequires:  pkgconfig(libibverbs)
BuildRequires:  pkgconfig(libmnl)
BuildRequires:  pkgconfig(libxxhash)
BuildRequires:  pkgconfig(smartcols)
BuildRequires:  pkgconfig(zlib)
BuildRequires:  scdoc
Recommends:     libarchive

%description
RDMA drivers take memory that no process owns, even on ports with no cable.
rdmacost shows how much each function holds, how that is known and who uses
it, and parks the idle ones behind guards.

%package devel
Summary:        Header and manual of the address-handle library
Requires:       %{name}%{?_isa} = %{version}-%{release}

%description devel
The library gives a program one reference-counted RDMA address handle for
identical attributes.

%prep
%setup -q

# Not through meson's macros, which not every distribution has. MPI is left out, since these
# distributions keep it in environment modules.
%build
export CFLAGS="${CFLAGS:-%{optflags}}" LDFLAGS="${LDFLAGS:-%{?build_ldflags}}"
meson setup rpm-build --buildtype=plain --prefix=%{_prefix} \
    --libdir=%{_libdir} --libexecdir=%{_libexecdir} --mandir=%{_mandir} \
    -Dauto_features=enabled -Dtests=disabled -Dmpi=disabled %{!?with_bpf:-Dbpf=disabled}
ninja -C rpm-build %{?_smp_mflags}

%install
DESTDIR=%{buildroot} meson install -C rpm-build --no-rebuild
# They are packaged from the source, into the folder that the distribution names.
rm -r %{buildroot}%{_datadir}/doc

%check
%{buildroot}%{_bindir}/rdmacost --example spark

%preun
if [ "$1" = 0 ] && [ -d /run/systemd/system ]; then
    systemctl disable --now rdmacost-metrics.timer >/dev/null 2>&1 || :
fi

%files
%license LICENSES
%doc *.md docs schemas
%{_bindir}/rdmacost
%{_libdir}/librdmacost-ah.so.1*
%{_libexecdir}/rdmacost
%{_prefix}/lib/systemd/system/rdmacost-metrics.*
%{_datadir}/rdmacost
%{_datadir}/bash-completion/completions/rdmacost
%{_datadir}/zsh/site-functions/_rdmacost
%{_mandir}/man1/rdmacost*
%{_mandir}/man7/rdmacost*

%files devel
%{_includedir}/rdmacost-ah.h
%{_libdir}/librdmacost-ah.so
%{_libdir}/pkgconfig/rdmacost-ah.pc
%{_mandir}/man3/*
