//go:build unix

package worker_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAProgramReadsItsDependenciesAsAListEvenWhenItHasNone(t *testing.T) {
	each(t, func(f *fixture) {
		Must(f.api.CreateWorkOrder(f.Context(), client.WorkOrderCreateInput{Factory: "shop", Goal: "Make tea", Items: []client.WorkOrderItemInput{
			{Key: "kettle", Title: "Kettle", Intake: "single/make"},
			{Key: "tea", Title: "Tea", Intake: "single/make", DependsOn: []string{"kettle"}},
		}}))(f)
		f.work(`read -r input
			case $input in
			*'"task":"Kettle"'*'"dependencies":[]'* | *'"task":"Tea"'*'"dependencies":[{"key":"kettle"'*) ;;
			*) exit 1 ;;
			esac`)
		for _, task := range []string{"Kettle", "Tea"} {
			id := f.log.Await(f, `(run_\w+) started at single/make: `+task)
			require.Equal(f, client.RunStatusCompleted, f.ended(id).Status, task)
		}
	})
}
