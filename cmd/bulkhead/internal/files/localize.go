package files

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
)

var (
	errRemote = errors.New("it is remote, and nothing is fetched")
	remote    = regexp.MustCompile(`(?i)^([a-z][a-z0-9+.-]*::?//|git::|[a-z][a-z0-9-]*@|github\.com[/:])`)
)

// find returns the real path of what a kustomization refers to.
func (l *loader) find(k *kustomization, reference string) (string, fs.FileInfo, error) {
	if filepath.IsAbs(reference) {
		return "", nil, errOutside
	}
	realPath, info, err := l.tree.resolve(filepath.Join(k.dir, reference))
	switch {
	case err != nil && remote.MatchString(reference):
		err = errRemote
	case err == nil && !info.IsDir() && l.tree.repository == "" && !within(realPath, k.dir) && !within(realPath, l.tree.realPath):
		err = errors.New("it is outside the folder, and no Git repository holds them both")
	}
	return realPath, info, err
}

// local returns a reference to a real path that cannot be mistaken for a URL.
func (k *kustomization) local(realPath string) string {
	relative, _ := filepath.Rel(k.dir, realPath) // both are absolute
	return "./" + filepath.ToSlash(relative)
}

// take loads a file, and returns a local reference to it.
func (l *loader) take(k *kustomization, reference string) (string, *file, error) {
	realPath, info, err := l.find(k, reference)
	f := l.files[realPath]
	if err == nil && f == nil {
		f, err = l.read(realPath, info)
	}
	if err != nil {
		return "", nil, err
	}
	l.files[realPath], l.taken[realPath], k.files = f, true, append(k.files, f)
	return k.local(realPath), f, nil
}

// need takes a file without which the kustomization cannot be rendered, and rewrites the reference.
func (l *loader) need(k *kustomization, reference *string) {
	if *reference == "" {
		return
	}
	local, _, err := l.take(k, *reference)
	if err != nil {
		k.fail(fmt.Errorf("%s: %s: %w", k.position(*reference), shown(*reference), err))
	}
	*reference = local
}

// include takes a file of objects or a base. One that cannot be had is reported, and left out.
func (l *loader) include(ctx context.Context, k *kustomization, references []string) (local []string) {
	for _, reference := range references {
		realPath, info, err := l.find(k, reference)
		switch {
		case err == nil && info.IsDir():
			l.addBase(ctx, k, realPath)
		case err == nil:
			var f *file
			if _, f, err = l.take(k, reference); err == nil {
				f.isResource = true
			}
		}
		switch {
		case errors.Is(err, errRemote):
			l.report(k, "RemoteBase", reference, shown(reference)+" is not read: "+err.Error(), "copy it into the repository, or check the output of kustomize build")
		case err != nil:
			l.report(k, "MissingResource", reference, shown(reference)+" is not read: "+err.Error(), "correct the kustomization, or exclude it")
		default:
			local = append(local, k.local(realPath))
		}
	}
	return local
}

func (l *loader) addBase(ctx context.Context, k *kustomization, dir string) *kustomization {
	base := l.load(ctx, dir)
	if base.loading {
		k.fail(fmt.Errorf("%s takes in %s, which takes it in", k.at.File, base.at.File))
	} else {
		base.isBase, k.bases = true, append(k.bases, base)
	}
	return base
}

// localize rewrites each reference to a file or folder, other than those of plugins.
func (l *loader) localize(ctx context.Context, k *kustomization, spec *types.Kustomization) {
	spec.Resources, spec.Components = l.include(ctx, k, spec.Resources), l.include(ctx, k, spec.Components)
	for i, patch := range spec.PatchesStrategicMerge {
		converted := types.Patch{Path: string(patch)}
		if strings.ContainsAny(converted.Path, "\n{") {
			converted = types.Patch{Patch: string(patch)}
		}
		spec.Patches = slices.Insert(spec.Patches, i, converted)
	}
	for _, patches := range [][]types.Patch{spec.Patches, spec.PatchesJson6902} {
		for i := range patches {
			l.need(k, &patches[i].Path)
			k.fail(l.checkLimits([]byte(patches[i].Patch)))
		}
	}
	for i := range spec.Replacements {
		l.need(k, &spec.Replacements[i].Path)
	}
	for _, paths := range [][]string{spec.Crds, spec.Configurations} {
		for i := range paths {
			l.need(k, &paths[i])
		}
	}
	if schema, ok := spec.OpenAPI["path"]; ok {
		l.need(k, &schema)
		spec.OpenAPI["path"] = schema
	}
	for i := range spec.ConfigMapGenerator {
		l.localizeData(k, &spec.ConfigMapGenerator[i].KvPairSources)
	}
	for i := range spec.SecretGenerator {
		l.localizeData(k, &spec.SecretGenerator[i].KvPairSources)
	}
}

// localizeData leaves out the files that cannot be had: secrets are often kept out of a repository.
func (l *loader) localizeData(k *kustomization, data *types.KvPairSources) {
	files, envs := data.FileSources, data.EnvSources
	data.FileSources, data.EnvSources, data.EnvSource = nil, nil, ""
	for _, source := range files {
		key, reference, named := strings.Cut(source, "=")
		if !named {
			key, reference = filepath.Base(source), source
		}
		if local, _, err := l.take(k, reference); err == nil && !strings.Contains(local, "=") {
			data.FileSources = append(data.FileSources, key+"="+local)
		}
	}
	for _, reference := range envs {
		if local, _, err := l.take(k, reference); err == nil {
			data.EnvSources = append(data.EnvSources, local)
		} else {
			k.lacks = fmt.Errorf("%s: %s: %w", k.position(reference), shown(reference), err)
		}
	}
}

// modernize replaces the fields about which kustomize would print a warning, and drops those that change no object.
func modernize(spec *types.Kustomization) {
	if spec.CommonLabels != nil {
		spec.Labels = append(spec.Labels, types.Label{Pairs: spec.CommonLabels, IncludeSelectors: true})
	}
	// These patches see the names and namespace that the others do not, and precede the replacements.
	var early []string
	for i, patch := range spec.PatchesJson6902 {
		early = append(early, builtin("PatchTransformer", i, map[string]any{"path": patch.Path, "patch": patch.Patch, "target": patch.Target}))
	}
	if early != nil && spec.Replacements != nil {
		early = append(early, builtin("ReplacementTransformer", 0, map[string]any{"replacements": spec.Replacements}))
		spec.Replacements = nil
	}
	spec.Transformers = append(early, spec.Transformers...)
	spec.CommonLabels, spec.PatchesJson6902, spec.PatchesStrategicMerge, spec.SortOptions, spec.BuildMetadata = nil, nil, nil, nil, nil
	spec.MetaData = new(types.ObjectMeta) // kustomize refuses one that is left empty
}

func builtin(kind string, index int, fields map[string]any) string {
	fields["apiVersion"], fields["kind"] = konfig.BuiltinPluginApiVersion, kind
	fields["metadata"] = map[string]string{"name": fmt.Sprint("modernized-", index)}
	encoded, _ := json.Marshal(fields) // its parts were decoded from JSON
	return string(encoded)
}
