package cluster

import (
	"context"
	"fmt"
	"log/slog"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// writer changes OLM's objects. A patch or a deletion applies only to the version
// that was read, so it never overrules a user who has just approved a plan or created
// an object again. To lose that race is no error: the winning write causes an event.
type writer struct {
	client client.Client
	// logger, if set, is told of each write.
	logger *slog.Logger
	dryRun bool
}

func (w writer) create(ctx context.Context, object client.Object) error {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return err
	}
	return w.write(ctx, "create", object, []any{"spec", content["spec"]}, func() error {
		delete(content, "status")
		return w.client.Create(ctx, &unstructured.Unstructured{Object: content})
	})
}

// patchStatus sends only what differs, and so works for an object that could be decoded only in part.
func (w writer) patchStatus(ctx context.Context, before, after client.Object) error {
	if equality.Semantic.DeepEqual(before, after) {
		return nil
	}
	patch, err := client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}).Data(after)
	if err != nil {
		return err
	}
	var details []any
	if w.dryRun {
		details = []any{"patch", string(patch)}
	}
	return w.write(ctx, "patch status", after, details, func() error {
		return w.client.Status().Patch(ctx, referTo(after), client.RawPatch(types.MergePatchType, patch))
	})
}

func (w writer) delete(ctx context.Context, object client.Object) error {
	return w.write(ctx, "delete", object, nil, func() error {
		return w.client.Delete(ctx, referTo(object), client.Preconditions{ResourceVersion: new(object.GetResourceVersion())})
	})
}

// referTo returns a stand-in for an object, into which any reply can be decoded.
func referTo(object client.Object) client.Object {
	standIn := objectOf(object.GetObjectKind().GroupVersionKind())
	standIn.SetNamespace(object.GetNamespace())
	standIn.SetName(object.GetName())
	return standIn
}

func (w writer) write(ctx context.Context, verb string, object client.Object, details []any, send func() error) error {
	subject := object.GetObjectKind().GroupVersionKind().Kind + "/" + object.GetName()
	details = append([]any{"namespace", object.GetNamespace(), "object", subject}, details...)
	if w.dryRun {
		w.log(ctx, "would "+verb, details)
		return nil
	}
	err := send()
	switch {
	case err == nil:
		w.log(ctx, verb, details)
	case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err), apierrors.IsNotFound(err):
	default:
		return fmt.Errorf("%s of %s: %w", verb, subject, err)
	}
	return nil
}

func (w writer) log(ctx context.Context, message string, details []any) {
	if w.logger != nil {
		w.logger.InfoContext(ctx, message, details...)
	}
}
