#!/bin/sh
# Installs the outside programs that tests drive, and links them into DIR/bin.
# Most come from conda-forge through micromamba; Chromium and the registry come from apt.
# usage: tools.sh DIR
set -eu
bin=$1/bin
# Outside the checkout: these are large, and code-server cannot run from a path with spaces.
envs=${XDG_CACHE_HOME:-$HOME/.cache}/valuesls-tools
mkdir -p "$bin" "$envs"

# conda NAME PACKAGE... makes an environment, unless it has just these packages already.
conda() {
	env=$envs/$1
	shift
	[ "$(cat "$env/.packages" 2>/dev/null)" = "$*" ] && return
	command -v micromamba >/dev/null || { echo "tools.sh needs micromamba on PATH" >&2; exit 1; }
	rm -rf "$env"
	micromamba create --yes --quiet --prefix "$env" --channel conda-forge "$@"
	echo "$*" >"$env/.packages"
}

# link NAME [PROGRAM] puts a program of the latest environment on PATH.
link() { ln -sf "$env/bin/${2:-$1}" "$bin/$1"; }

conda kubernetes kubernetes-server=1.34 etcd
link kube-apiserver; link etcd
conda kubernetes-old kubernetes-server=1.29
link kube-apiserver-old kube-apiserver
conda helm-early kubernetes-helm=3.15
link helm-early helm
conda helm3 kubernetes-helm=3.19
link helm
conda helm4 kubernetes-helm=4
link helm4 helm
conda hosts terraform opentofu helmfile pre-commit
link terraform; link tofu; link helmfile; link pre-commit
conda helm-provider terraform-provider-helm=3.1.2
ln -sf "$env"/plugins/*/hashicorp/helm/*/*/terraform-provider-helm_* "$bin/terraform-provider-helm"
conda kustomize kustomize=5.8
link kustomize
conda actions actionlint shellcheck
link actionlint; link shellcheck
conda neovim nvim=0.12 lua-language-server=3.17.1
link nvim; link lua-language-server
conda code-server code-server=4.114.0
# Its launcher runs the first node on PATH, and needs the one beside it.
# shellcheck disable=SC2016 # the launcher expands them
printf '#!/bin/sh\nPATH="%s/bin:$PATH" exec "%s/bin/code-server" "$@"\n' "$env" "$env" >"$bin/code-server"
chmod +x "$bin/code-server"

missing=
for program in chromium docker-registry npm zip; do
	command -v "$program" >/dev/null || missing="$missing $program"
done
if [ -n "$missing" ] && [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
	apt-get update --quiet
	# shellcheck disable=SC2086 # one word for each package
	DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet --no-install-recommends $missing
elif [ -n "$missing" ]; then
	echo "Install these with your system's package manager:$missing" >&2
fi
