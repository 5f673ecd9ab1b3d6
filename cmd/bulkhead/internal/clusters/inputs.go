// Package clusters turns what a command line names, contexts, dumps, folders and
// catalogs, into the clusters that package check surveys.
package clusters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/catalogs"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/files"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/live"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/usage"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// Inputs are the flags that say what to read, as typed.
type Inputs struct {
	Kubeconfig live.Kubeconfig
	Contexts   []string
	// Named has the values of --cluster.
	Named          []string
	Files, Exclude []string
	Catalogs       []string
	// Connect allows the locations that the objects in files name to be dialled or pulled.
	Connect          bool
	GlobalNamespaces []string
	// Namespace, if set, is the only one asked about.
	Namespace                     string
	KubeVersion, OpenShiftVersion string
	// Proposes says that the command will add subscriptions, so that the input needs none.
	Proposes bool
	// Originals says that catalogs' original objects are needed, which a live cluster's pods do not serve.
	Originals bool

	Stdin  io.Reader
	Loader *catalogs.Loader
}

// origin is where a cluster's own objects are.
type origin struct {
	name    string
	isLive  bool
	context string
	paths   []string
}

// Read returns the clusters with their catalogs declared, for [Fleet.Load]. Of several,
// one that cannot be read has that as its Err.
func (in *Inputs) Read(ctx context.Context) (*Fleet, error) {
	given, err := catalogs.ParseLocations("--catalog", in.Catalogs)
	if err != nil {
		return nil, err
	}
	origins, err := in.origins()
	if err != nil {
		return nil, err
	}
	reader, served := &files.Reader{Stdin: in.Stdin, Exclude: in.Exclude}, new(live.Served)
	read := make([][]*Cluster, len(origins))
	var readers sync.WaitGroup
	for i, o := range origins {
		readers.Go(func() {
			var err error
			if read[i], err = in.read(ctx, o, reader, served); err != nil {
				read[i] = []*Cluster{{Cluster: check.Cluster{Name: o.name, Err: err}}}
			}
		})
	}
	readers.Wait()
	f := &Fleet{Clusters: slices.Concat(read...), inputs: in}
	var candidates []catalog.ID
	for _, c := range f.Clusters {
		if c.Err == nil {
			own, err := c.candidates(given)
			candidates, c.Err = append(candidates, own...), err
		}
	}
	for _, c := range f.Clusters {
		if c.Err == nil {
			c.Err = c.declare(given, candidates)
		}
		if c.Err == nil {
			if len(f.Clusters) > 1 && c.Empty() {
				c.note("the cluster holds no operators")
			}
			for _, glob := range reader.Unmatched() {
				c.note(fmt.Sprintf("--exclude %q matches no file", glob))
			}
		}
	}
	if err := f.failure(); err != nil {
		return nil, err
	}
	if len(f.Clusters) == 1 {
		f.sole, f.Clusters[0].Name = f.Clusters[0].Name, ""
	}
	return f, in.needSomething(f, origins)
}

func (in *Inputs) origins() (origins []origin, err error) {
	for _, name := range in.Contexts {
		if name == "" && len(in.Contexts)+len(in.Named) > 1 {
			return nil, usage.Errorf("--context needs a name")
		}
		if !slices.ContainsFunc(origins, func(o origin) bool { return o.name == name }) {
			origins = append(origins, origin{name: name, isLive: true, context: name})
		}
	}
	for _, argument := range in.Named {
		name, file, _ := strings.Cut(argument, "=")
		if name == "" || file == "" {
			return nil, usage.Errorf("--cluster %s: want NAME=PATH", redact.Quote(argument))
		}
		i := slices.IndexFunc(origins, func(o origin) bool { return o.name == name })
		if i < 0 {
			i, origins = len(origins), append(origins, origin{name: name})
		}
		origins[i].paths = append(origins[i].paths, file)
	}
	if origins == nil {
		origins = []origin{{isLive: in.Kubeconfig.File != "" || len(in.Files)+len(in.Catalogs) == 0}}
	}
	return origins, nil
}

// read returns one cluster, or one for each alternative that the files hold.
func (in *Inputs) read(ctx context.Context, o origin, reader *files.Reader, served *live.Served) ([]*Cluster, error) {
	base := &Cluster{inputs: in, Cluster: check.Cluster{
		Objects: &kube.Objects{DefaultNamespace: in.Namespace, Limits: in.Loader.Limits}, GlobalNamespaces: in.GlobalNamespaces,
	}}
	if o.isLive {
		if err := base.readLive(ctx, o.context, served); err != nil {
			return nil, err
		}
	}
	for _, file := range o.paths {
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
			return nil, fmt.Errorf("%s is empty", file) // as a failed dump leaves it
		}
	}
	variants, err := reader.Read(ctx, base.Objects, slices.Concat(o.paths, in.Files)...)
	return slice.Map(variants, func(v files.Variant) *Cluster {
		c := *base
		c.Name, c.Objects = path.Join(o.name, v.Name), v.Objects
		if in.KubeVersion != "" || in.OpenShiftVersion != "" { // another OpenShift has another Kubernetes
			c.KubeVersion = in.KubeVersion
		}
		c.OpenShiftVersion = cmp.Or(in.OpenShiftVersion, c.OpenShiftVersion, c.Objects.OpenShiftVersion())
		return &c
	}), err
}

func (c *Cluster) readLive(ctx context.Context, name string, served *live.Served) error {
	kubectl, err := c.inputs.Kubeconfig.Context(name)
	if err != nil {
		return err
	}
	c.Objects.DefaultNamespace = cmp.Or(c.inputs.Namespace, kubectl.Namespace)
	options := live.Options{Namespace: c.Objects.DefaultNamespace, GlobalNamespaces: c.GlobalNamespaces, Served: served}
	if c.Server, err = live.Load(ctx, kubectl.Config, c.Objects, options); err != nil {
		return fmt.Errorf("cluster %s: %w", redact.Location(kubectl.Config.Host), err)
	}
	c.Cluster, c.Kubectl = c.Server.Cluster, kubectl.Kubectl
	return nil
}

// needSomething fails for files that hold nothing of use. Catalogs alone can be checked.
func (in *Inputs) needSomething(f *Fleet, origins []origin) error {
	places := slices.Clone(in.Files)
	for _, o := range origins {
		places = append(places, o.paths...)
	}
	if in.Proposes || places == nil || slices.ContainsFunc(f.Clusters, func(c *Cluster) bool { return c.Err != nil || c.Live || !c.Empty() }) {
		return nil
	}
	message := "no subscriptions in " + text.List(places, "or", 3) + ": want objects of kind Subscription and apiVersion operators.coreos.com/v1alpha1, or ClusterExtensions"
	if notes := f.Clusters[0].Objects.InputFindings(); len(notes) > 0 {
		message += "; " + notes[0].Message
	}
	return errors.New(message)
}

// HasFolder reports whether objects come from a folder, so that a report should say from which file.
func (in *Inputs) HasFolder() bool {
	return slices.ContainsFunc(in.paths(), func(file string) bool {
		info, err := os.Stat(file)
		return err == nil && info.IsDir()
	})
}

func (in *Inputs) paths() []string {
	return append(slice.Map(in.Named, func(argument string) string { _, file, _ := strings.Cut(argument, "="); return file }), in.Files...)
}
