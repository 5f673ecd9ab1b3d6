package peer

import (
	"encoding/json"
	"io"
	"io/fs"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/lib/version"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"google.golang.org/grpc"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/internal/test/registrytest"
)

// onlyChannel is the channel of every package that catalogOf writes.
const onlyChannel = "stable"

// runnable is a bundle with no Deployment, which can succeed where no pod runs.
type runnable struct {
	pkg        string
	csv        *v1alpha1.ClusterServiceVersion
	objects    []client.Object // its other manifests, each with its TypeMeta
	properties []property.Property
	image      string // if set, the catalog holds none of its manifests
}

// newRunnable returns a bundle named pkg.vVERSION, which supports every install mode.
func newRunnable(pkg, number string) *runnable {
	csv := &v1alpha1.ClusterServiceVersion{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.SchemeGroupVersion.String(), Kind: v1alpha1.ClusterServiceVersionKind},
		ObjectMeta: metav1.ObjectMeta{Name: pkg + ".v" + number},
	}
	csv.Spec.DisplayName, csv.Spec.Version = pkg, version.OperatorVersion{Version: semver.MustParse(number)}
	csv.Spec.InstallStrategy.StrategyName = v1alpha1.InstallStrategyNameDeployment
	csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs = []v1alpha1.StrategyDeploymentSpec{}
	for _, mode := range []v1alpha1.InstallModeType{
		v1alpha1.InstallModeTypeOwnNamespace, v1alpha1.InstallModeTypeSingleNamespace,
		v1alpha1.InstallModeTypeMultiNamespace, v1alpha1.InstallModeTypeAllNamespaces,
	} {
		csv.Spec.InstallModes = append(csv.Spec.InstallModes, v1alpha1.InstallMode{Type: mode, Supported: true})
	}
	return &runnable{pkg: pkg, csv: csv, properties: []property.Property{property.MustBuildPackage(pkg, number)}}
}

// owning adds a CRD with the one version v1, and returns b.
func (b *runnable) owning(group, kind string) *runnable {
	crd := &apiextensionsv1.CustomResourceDefinition{
		TypeMeta:   metav1.TypeMeta{APIVersion: apiextensionsv1.SchemeGroupVersion.String(), Kind: "CustomResourceDefinition"},
		ObjectMeta: metav1.ObjectMeta{Name: crdOf(group, kind).Name},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: group, Scope: apiextensionsv1.NamespaceScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind, Plural: strings.ToLower(kind) + "s"},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: "v1", Served: true, Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object"}},
			}},
		},
	}
	b.objects = append(b.objects, crd)
	b.csv.Spec.CustomResourceDefinitions.Owned = append(b.csv.Spec.CustomResourceDefinitions.Owned, crdOf(group, kind))
	b.properties = append(b.properties, property.MustBuildGVK(group, "v1", kind))
	return b
}

// requiring adds a requirement for what owning provides, and returns b.
func (b *runnable) requiring(group, kind string) *runnable {
	b.csv.Spec.CustomResourceDefinitions.Required = append(b.csv.Spec.CustomResourceDefinitions.Required, crdOf(group, kind))
	b.properties = append(b.properties, property.MustBuildGVKRequired(group, "v1", kind))
	return b
}

// needingD adds a requirement for any version of the package d, and returns b.
func (b *runnable) needingD() *runnable {
	b.properties = append(b.properties, property.MustBuildPackageRequired("d", ">=0.0.0"))
	return b
}

// doomed leaves b only an install mode that its namespace does not offer, so that its CSV fails for good.
func (b *runnable) doomed() *runnable {
	b.csv.Spec.InstallModes = []v1alpha1.InstallMode{{Type: v1alpha1.InstallModeTypeAllNamespaces, Supported: true}}
	return b
}

func crdOf(group, kind string) v1alpha1.CRDDescription {
	return v1alpha1.CRDDescription{Name: strings.ToLower(kind) + "s." + group, Version: "v1", Kind: kind}
}

func (b *runnable) manifests(t *testing.T) (manifests [][]byte) {
	t.Helper()
	for _, object := range append([]client.Object{b.csv}, b.objects...) {
		manifest, err := json.Marshal(object)
		if err != nil {
			t.Fatal(err)
		}
		manifests = append(manifests, manifest)
	}
	return manifests
}

// catalogOf writes a file-based catalog in which each bundle replaces the one before it in its package.
func catalogOf(t *testing.T, bundles ...*runnable) fs.FS {
	t.Helper()
	var config declcfg.DeclarativeConfig
	entries := map[string][]declcfg.ChannelEntry{}
	for _, b := range bundles {
		entry := declcfg.ChannelEntry{Name: b.csv.Name}
		if earlier := entries[b.pkg]; earlier != nil {
			entry.Replaces = earlier[len(earlier)-1].Name
		}
		entries[b.pkg] = append(entries[b.pkg], entry)
		blob := declcfg.Bundle{Schema: declcfg.SchemaBundle, Package: b.pkg, Name: b.csv.Name, Image: b.image}
		blob.Properties = append(blob.Properties, b.properties...)
		if b.image == "" {
			for _, manifest := range b.manifests(t) {
				blob.Properties = append(blob.Properties, property.MustBuildBundleObject(manifest))
			}
		}
		config.Bundles = append(config.Bundles, blob)
	}
	for pkg := range entries {
		config.Packages = append(config.Packages, declcfg.Package{Schema: declcfg.SchemaPackage, Name: pkg, DefaultChannel: onlyChannel})
		config.Channels = append(config.Channels, declcfg.Channel{Schema: declcfg.SchemaChannel, Package: pkg, Name: onlyChannel, Entries: entries[pkg]})
	}
	var file strings.Builder
	if err := declcfg.WriteJSON(config, &file); err != nil {
		t.Fatal(err)
	}
	return fstest.MapFS{"catalog.json": {Data: []byte(file.String())}}
}

// endpoint is a catalog's address on loopback. Like a Service, it relays to
// whichever server is behind it, and hangs up if there is none. It keeps its
// port while the cluster runs, so that no operator ever dials a stranger.
type endpoint struct {
	listener net.Listener
	dialled  atomic.Int64

	mu      sync.Mutex
	backend string
	open    []net.Conn
}

// newEndpoint returns one that is dead.
func (c *olmCluster) newEndpoint(t *testing.T) *endpoint {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	c.hold(listener)
	e := &endpoint{listener: listener}
	go e.accept()
	return e
}

func (e *endpoint) address() string { return e.listener.Addr().String() }

// createCatalog makes a CatalogSource, until the test ends. With nil content it is dead.
func (c *olmCluster) createCatalog(t *testing.T, namespace, name string, content fs.FS, edits ...func(*v1alpha1.CatalogSource)) (*v1alpha1.CatalogSource, *endpoint) {
	t.Helper()
	e := c.newEndpoint(t)
	if content != nil {
		e.publish(t, content)
	}
	source := &v1alpha1.CatalogSource{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec:       v1alpha1.CatalogSourceSpec{SourceType: v1alpha1.SourceTypeGrpc, Address: e.address()},
	}
	for _, edit := range edits {
		edit(source)
	}
	c.createUntilCleanup(t, source)
	return source, e
}

// publish sends new connections to a real registry server. Open ones notice nothing.
func (e *endpoint) publish(t *testing.T, content fs.FS, options ...grpc.ServerOption) {
	t.Helper()
	e.point(registrytest.Serve(t, content, options...).Address)
	t.Cleanup(e.kill)
}

// kill cuts its connections, and has new ones refused.
func (e *endpoint) kill() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, connection := range e.open {
		_ = connection.Close()
	}
	e.backend, e.open = "", nil
}

func (e *endpoint) point(backend string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.backend = backend
}

func (e *endpoint) accept() {
	for {
		front, err := e.listener.Accept()
		if err != nil {
			return
		}
		e.dialled.Add(1)
		go e.relay(front)
	}
}

func (e *endpoint) relay(front net.Conn) {
	defer func() { _ = front.Close() }()
	back, err := e.dial()
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(back, front)
		_ = back.Close()
	}()
	_, _ = io.Copy(front, back)
}

// dial holds the lock, so that a server's port is not freed meanwhile.
func (e *endpoint) dial() (net.Conn, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.backend == "" {
		return nil, net.ErrClosed
	}
	connection, err := net.Dial("tcp", e.backend)
	if err == nil {
		e.open = append(e.open, connection)
	}
	return connection, err
}
