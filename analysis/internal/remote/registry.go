package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"strings"

	"helm.sh/helm/v3/pkg/helmpath"
	"helm.sh/helm/v3/pkg/registry"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"
)

// fromRegistry pulls a chart from an OCI registry. The client checks every digest.
func (c *Cache) fromRegistry(ctx context.Context, o origin) (version string, archive []byte, err error) {
	version, archive, err = c.pull(ctx, o)
	if errors.Is(err, http.ErrSchemeMismatch) && isLoopback(o.url.Hostname()) {
		// As Docker does, allow plain HTTP where it does not leave the machine.
		version, archive, err = c.pull(ctx, o, registry.ClientOptPlainHTTP())
	}
	return version, archive, registryError(o.url.Host, err)
}

func (c *Cache) pull(ctx context.Context, o origin, options ...registry.ClientOption) (string, []byte, error) {
	transport := newTransport()
	defer transport.CloseIdleConnections()
	config := cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath(registry.CredentialsFileBasename))
	password, _ := o.url.User.Password()
	client, err := registry.NewClient(append(options,
		registry.ClientOptCredentialsFile(config),
		registry.ClientOptBasicAuth(o.url.User.Username(), password),
		registry.ClientOptEnableCache(true),
		registry.ClientOptHTTPClient(newClient(ctx, transport, c.limits.chart)))...)
	if err != nil {
		return "", nil, fmt.Errorf("the registry logins in %s cannot be read", config)
	}
	name, version := o.url.Host+o.url.Path, o.version
	if !isExact(version) {
		tags, err := client.Tags(name)
		if err != nil {
			return "", nil, err
		}
		var ok bool
		if version, ok = bestVersion(tags, o.version); !ok {
			return "", nil, noVersionError(tags, o.version)
		}
	}
	separator := ":"
	if strings.HasPrefix(version, "sha256:") {
		separator = "@"
	}
	result, err := client.Pull(name + separator + version)
	if err != nil {
		return "", nil, err
	}
	return version, result.Chart.Data, nil
}

func isLoopback(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback()
	}
	return host == "localhost"
}

// registryError puts the client's errors in the user's terms.
func registryError(host string, err error) error {
	status := 0
	if response, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		status = response.StatusCode
	}
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden, errors.Is(err, auth.ErrBasicCredentialNotFound):
		return fmt.Errorf("%s refused access: check the chart's name, and log in with helm registry login %[1]s", host)
	case status == http.StatusNotFound, errors.Is(err, errdef.ErrNotFound):
		return fmt.Errorf("%s has no such chart or version", host)
	case status != 0:
		return fmt.Errorf("%s answered %d %s", host, status, http.StatusText(status))
	case errors.Is(err, content.ErrMismatchedDigest), errors.Is(err, content.ErrTrailingData):
		return errors.New("the archive does not match the digest in the registry's manifest")
	case errors.Is(err, errdef.ErrInvalidReference):
		return errors.New("it is not a valid name and version for a registry")
	}
	return err
}
