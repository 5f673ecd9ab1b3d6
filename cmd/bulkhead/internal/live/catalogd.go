package live

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/catalogd"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// readCatalogd reads a ClusterCatalog over a forwarded port, with TLS verified from end to end.
// The API server's service proxy would be simpler, but it verifies nothing.
func (c *Cluster) readCatalogd(ctx context.Context, spec kube.CatalogSpec, limits catalog.Limits) (*catalog.Snapshot, error) {
	if spec.URL == "" {
		return nil, errors.New("catalogd does not serve it")
	}
	var address []string
	if base, err := url.Parse(spec.URL); err == nil && base.Scheme == "https" {
		address = serviceAddress.FindStringSubmatch(net.JoinHostPort(base.Hostname(), cmp.Or(base.Port(), "443")))
	}
	if address == nil {
		return nil, fmt.Errorf("%s is not the HTTPS address of a Service", redact.Location(spec.URL))
	}
	service := client.ObjectKey{Namespace: address[2], Name: address[1]}
	roots, err := c.authorities(ctx, service)
	if err != nil {
		return nil, err
	}
	pods, err := c.podsBehind(ctx, service, address[3])
	if err != nil {
		return nil, err
	}
	// Every replica is ready, but only the leader has the content.
	source := catalog.SourceFunc(func(ctx context.Context) (snapshot *catalog.Snapshot, err error) {
		for _, pod := range pods {
			transport := &http.Transport{
				DialContext:     func(ctx context.Context, _, _ string) (net.Conn, error) { return pod.dial(ctx, c.config) },
				TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}, DisableKeepAlives: true,
			}
			replica := &catalogd.Source{URL: spec.URL, Client: &http.Client{Transport: transport}, Limits: limits}
			if snapshot, err = replica.Snapshot(ctx); err == nil || catalog.ReasonOf(err) == catalog.ReasonTooLarge {
				break
			}
		}
		return snapshot, err
	})
	if _, digest, resolved := strings.Cut(spec.ResolvedImage, "@"); resolved {
		return c.options.Served.read(ctx, content{digest: digest, catalogd: true}, source)
	}
	return source.Snapshot(ctx)
}

// authorities returns those that the cluster trusts for catalogd's Service. It reads no Secret: OpenShift
// publishes them in every namespace, and the API server has them for catalogd's webhook, which shares the certificate.
func (c *Cluster) authorities(ctx context.Context, service client.ObjectKey) (*x509.CertPool, error) {
	roots := x509.NewCertPool()
	var published corev1.ConfigMap
	publishedErr := c.Reader.Get(ctx, client.ObjectKey{Namespace: service.Namespace, Name: "openshift-service-ca.crt"}, &published)
	if roots.AppendCertsFromPEM([]byte(published.Data["service-ca.crt"])) {
		return roots, nil
	}
	var webhooks admissionv1.MutatingWebhookConfiguration
	err := c.Reader.Get(ctx, client.ObjectKey{Name: "catalogd-mutating-webhook-configuration"}, &webhooks)
	for _, webhook := range webhooks.Webhooks {
		called := webhook.ClientConfig.Service
		if called != nil && called.Namespace == service.Namespace && called.Name == service.Name && roots.AppendCertsFromPEM(webhook.ClientConfig.CABundle) {
			return roots, nil
		}
	}
	if c.OpenShift {
		err = publishedErr
	}
	return nil, fmt.Errorf("catalogd's certificate cannot be verified: %w", cmp.Or(err, errors.New("the cluster names no authority for it")))
}
