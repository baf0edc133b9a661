package importer_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

const sprints = "SELECT string_agg(key, ' ' ORDER BY key) || ' ' || s.start_date FROM issue JOIN sprint s ON s.id = sprint_id GROUP BY s.id, s.start_date ORDER BY 1"

func TestSprintsThatShareANameStayApart(t *testing.T) {
	const header = "ID,Title,Status,Cycle Name,Cycle Start,Cycle End\n"
	w := newWorld(t)
	w.load("ENG", header+"ENG-1,May,Todo,Hardening,2024-05-13,2024-05-27\nENG-2,August,Todo,Hardening,2024-08-13,2024-08-27\n")
	// A later file has the second cycle with moved dates, and a third that starts on the day it ends.
	w.load("ENG", header+"ENG-3,August,Todo,hardening,2024-08-14,2024-08-27\nENG-4,Next,Todo,Hardening,2024-08-27,2024-09-10\n")
	w.load("COPY", w.export("ENG"))

	assert.Equal(t, []string{"COPY-1 2024-05-13", "COPY-2 COPY-3 2024-08-13", "COPY-4 2024-08-27", "ENG-1 2024-05-13", "ENG-2 ENG-3 2024-08-13", "ENG-4 2024-08-27"},
		w.rows(sprints))
}

func TestALaterFileFindsEachOfTwoOverlappingSprints(t *testing.T) {
	const file = "ID,Title,Status,Cycle Number,Cycle Start,Cycle End\nENG-%d,One,Todo,1,2024-05-06,2024-05-20\nENG-%d,Two,Todo,1,2024-05-13,2024-05-27\n"
	w := newWorld(t)
	w.load("ENG", fmt.Sprintf(file, 1, 2))
	w.load("ENG", fmt.Sprintf(file, 3, 4))
	assert.Equal(t, []string{"ENG-1 ENG-3 2024-05-06", "ENG-2 ENG-4 2024-05-13"}, w.rows(sprints))
}
