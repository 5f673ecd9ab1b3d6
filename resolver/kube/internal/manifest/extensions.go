package manifest

import (
	"github.com/go-json-experiment/json"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

var extensionRow = kindRow{
	Kind: Kind{GroupVersionKind: store.ExtensionVersion().WithKind(store.ExtensionKind), Resource: "clusterextensions"},
	fields: objectFields(nil, fields{
		"namespace": nil,
		"source": {"sourceType": nil, "catalog": {
			"packageName": nil, "version": nil, "channels": nil, "upgradeConstraintPolicy": nil,
			"selector": leaves("matchLabels", "matchExpressions"),
		}},
		"install": {"preflight": {"crdUpgradeSafety": leaves("enforcement")}},
	}, leaves("install", "conditions")),
	read: func(d *decoder, header metav1.TypeMeta, metadata metav1.ObjectMeta) runtime.Object {
		e := &store.ClusterExtension{TypeMeta: header, ObjectMeta: metadata}
		decodeMember(d, "spec", &e.Spec)
		decodeMember(d, "status", &e.Status)
		return e
	},
}

var clusterCatalogRow = kindRow{
	Kind: Kind{GroupVersionKind: store.ExtensionVersion().WithKind(store.ClusterCatalogKind), Resource: "clustercatalogs"},
	fields: objectFields(nil, fields{
		"priority": nil, "availabilityMode": nil, "source": {"type": nil, "image": leaves("ref")},
	}, nil),
	read: func(d *decoder, header metav1.TypeMeta, metadata metav1.ObjectMeta) runtime.Object {
		c := &store.ClusterCatalog{TypeMeta: header, ObjectMeta: metadata}
		decodeMember(d, "spec", &c.Spec)
		decodeMember(d, "status", &c.Status)
		return c
	},
}

// ExtensionKinds returns OLM v1's, which a cluster may not serve.
func ExtensionKinds() []Kind { return []Kind{extensionRow.Kind, clusterCatalogRow.Kind} }

// readExtensionCRD adds to a CRD what OLM v1 looks at: whose it is and, unless a
// cluster says that it is no extension's, its schemas, which are large.
func readExtensionCRD(d *decoder, metadata metav1.ObjectMeta, crd *apiextensionsv1.CustomResourceDefinition) {
	if release := metadata.Annotations[store.HelmReleaseAnnotation]; release != "" {
		metav1.SetMetaDataAnnotation(&crd.ObjectMeta, store.HelmReleaseAnnotation, release)
	}
	owner := metadata.Labels[store.OwnerLabel]
	if owner != "" {
		metav1.SetMetaDataLabel(&crd.ObjectMeta, store.OwnerLabel, owner)
	}
	var spec apiextensionsv1.CustomResourceDefinitionSpec
	// Without its schemas, the check falls back on those of the installed bundle.
	if (owner != "" || metadata.UID == "") && json.Unmarshal(d.members["spec"].JSON, &spec, document.Lenient) == nil {
		crd.Spec.Scope, crd.Spec.Versions, crd.Spec.Conversion = spec.Scope, spec.Versions, spec.Conversion
	}
}
