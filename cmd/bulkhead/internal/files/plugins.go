package files

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/internal/text"
)

const nextBuild = "check the output of kustomize build, and exclude its sources"

// localizePlugins keeps the generators and transformers that are built into kustomize, as inline
// configurations with local references. The others, and Helm charts, are reported and left out.
func (l *loader) localizePlugins(ctx context.Context, k *kustomization, spec *types.Kustomization) {
	for _, chart := range spec.HelmCharts {
		l.report(k, "HelmChart", chart.Name, fmt.Sprintf("Helm chart %q is not rendered: no program is run", text.Clip(chart.Name, 80)), nextBuild)
	}
	patches := len(spec.Patches)+len(spec.PatchesJson6902)+len(spec.Replacements)+len(spec.Transformers)+len(spec.Components) > 0
	spec.Generators, spec.Transformers = l.builtins(ctx, k, spec.Generators, patches), l.builtins(ctx, k, spec.Transformers, true)
	spec.HelmCharts, spec.HelmGlobals, spec.Validators = nil, nil, nil
}

// builtins takes patched to say that the kustomization may change what a plugin makes.
func (l *loader) builtins(ctx context.Context, k *kustomization, entries []string, patched bool) (inline []string) {
	for _, entry := range entries {
		content, realPath, err := l.pluginConfigs(ctx, k, entry)
		written, _, _ := strings.Cut(strings.TrimSpace(entry), "\n")
		if err == nil {
			err = document.Each(content, l.streamLimits(), func(doc document.Document) error {
				var config map[string]any
				if err := json.Unmarshal(doc.JSON, &config); err != nil {
					return err
				}
				kind, _ := config["kind"].(string)
				switch {
				case config["apiVersion"] == konfig.BuiltinPluginApiVersion && kind != "HelmChartInflationGenerator" && slices.Contains(krusty.GetBuiltinPluginNames(), kind):
					l.takeAll(k, config, false)
					encoded, err := json.Marshal(config)
					inline = append(inline, string(encoded))
					return err
				case (kind == "PolicyGenerator" || kind == "PolicyGenTemplate") && l.listed[realPath] && !patched:
					delete(l.taken, realPath) // read by itself, it says what its sources leave out
				default:
					l.report(k, "Plugin", written, fmt.Sprintf("plugin %q is not run", text.Clip(kind, 80)), nextBuild)
				}
				return nil
			})
		}
		if err != nil {
			l.report(k, "Plugin", written, fmt.Sprintf("plugin %s is not read: %v", shown(written), err), nextBuild)
		}
	}
	return inline
}

// pluginConfigs returns the text of an entry, which is inline, a file or a kustomization, and the file's real path.
func (l *loader) pluginConfigs(ctx context.Context, k *kustomization, entry string) ([]byte, string, error) {
	if strings.ContainsAny(entry, "\n{") {
		return []byte(entry), "", nil
	}
	realPath, info, err := l.find(k, entry)
	if err != nil {
		return nil, "", err
	}
	if !info.IsDir() {
		_, f, err := l.take(k, entry)
		if err != nil {
			return nil, "", err
		}
		return f.text, realPath, nil
	}
	base := l.addBase(ctx, k, realPath)
	if k.err != nil {
		return nil, "", k.err
	}
	rendered, err := l.render(ctx, base)
	if err != nil {
		return nil, "", err
	}
	content, err := rendered.AsYaml()
	return content, "", err
}

// checkInline refuses a configuration that kustomize cannot parse, since it would take it for a path.
func checkInline(configs []string) error {
	factory := resmap.NewFactory(provider.NewDepProvider().GetResourceFactory())
	for _, config := range configs {
		if _, err := factory.NewResMapFromBytes([]byte(config)); err != nil {
			return fmt.Errorf("a generator or transformer is malformed: %w", err)
		}
	}
	return nil
}

// pathFields are those in which a built-in plugin takes the name of a file. Kustomize ignores their case.
var pathFields = []string{"path", "paths", "targetFilePath", "files", "envs", "env"}

// takeAll takes the files that a plugin's configuration may name, at any depth. Since some such fields
// hold other things, they are not rewritten: one that could be fetched fails the kustomization.
func (l *loader) takeAll(k *kustomization, value any, isPath bool) {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			l.takeAll(k, member, slices.ContainsFunc(pathFields, func(field string) bool { return strings.EqualFold(name, field) }))
		}
	case []any:
		for _, element := range value {
			l.takeAll(k, element, isPath)
		}
	case string:
		k.fail(l.checkLimits([]byte(value)))
		if !isPath {
			return
		}
		_, afterKey, _ := strings.Cut(value, "=")
		for _, reference := range []string{value, afterKey} {
			if scheme, _, _ := strings.Cut(strings.ToLower(reference), ":"); scheme == "http" || scheme == "https" {
				k.fail(fmt.Errorf("%s: %s: %w", k.at, shown(reference), errRemote))
			} else {
				_, _, _ = l.take(k, reference) // kustomize reports one that it needs and cannot read
			}
		}
	}
}
