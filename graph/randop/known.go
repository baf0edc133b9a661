package randop

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Survey is a query whose answer teaches a Generator some ids of every kind.
const Survey = `{
  users(first: 20) { nodes { ...Id } pageInfo { endCursor } }
  spaces {
    ...Id
    statuses { ...Id } workflows { ...Id } issueTypes { ...Id } labels { ...Id } linkTypes { ...Id }
    customFields { ...Id options { __typename id } }
    projects(first: 5) {
      pageInfo { endCursor }
      nodes {
        ...Id
        boards { ...Id columns { ...Id } }
        sprints { ...Id }
        issues(first: 40) {
          pageInfo { endCursor }
          nodes { ...Id comments(first: 1) { nodes { ...Id } } links { linkId } attachments { ...Id } }
        }
      }
    }
  }
}
fragment Id on Node { __typename id }`

// cursors is the kind under which cursors are known, beside the names of types.
const cursors = "cursor"

// Learn takes cursors, and the ids of objects that come with their __typename, from JSON.
func (g *Generator) Learn(response []byte) error {
	var decoded any
	if err := json.Unmarshal(response, &decoded); err != nil {
		return err
	}
	g.learn(decoded)
	return nil
}

func (g *Generator) learn(value any) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			g.learn(item)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			kind, _ := v["__typename"].(string)
			switch text, ok := v[key].(string); {
			case !ok:
				g.learn(v[key])
			case key == "id" && kind != "":
				g.Know(kind, text)
			case key == "linkId":
				g.Know("IssueLink", text)
			case strings.HasSuffix(strings.ToLower(key), cursors):
				g.Know(cursors, text)
			}
		}
	}
}

// Know adds an id of a GraphQL type.
func (g *Generator) Know(typeName, id string) {
	if id != "" && !slices.Contains(g.known[typeName], id) {
		g.known[typeName] = append(g.known[typeName], id)
	}
}

// recall draws a known id or cursor of a kind, or of any kind where there is none.
func (g *Generator) recall(kind string) string {
	if len(g.known) == 0 {
		return "unknown"
	}
	if len(g.known[kind]) == 0 {
		kind = pick(g, slices.Sorted(maps.Keys(g.known)))
	}
	return pick(g, g.known[kind])
}

// hints say which type an id is of, by a word in the name of what takes it. The first that fits wins.
var hints = [][2]string{
	{"option", "CustomFieldOption"}, {"field", "CustomField"}, {"column", "BoardColumn"}, {"board", "Board"},
	{"workspace", "Workspace"}, {"space", "Space"}, {"project", "Project"}, {"sprint", "Sprint"}, {"workflow", "Workflow"},
	{"status", "Status"}, {"replacement", "Status"}, {"transition", "Status"}, {"label", "Label"}, {"comment", "Comment"},
	{"attachment", "Attachment"}, {"linktype", "LinkType"}, {"unlink", "IssueLink"}, {"type", "IssueType"},
	{"user", "User"}, {"assignee", "User"}, {"reporter", "User"}, {"parent", "Issue"}, {"issue", "Issue"},
}

func kindOf(names []string) string {
	if names[0] == "typeId" && slices.Contains(names, "LinkIssuesInput") {
		return "LinkType"
	}
	for _, name := range names {
		for _, hint := range hints {
			if strings.Contains(strings.ToLower(name), hint[0]) {
				return hint[1]
			}
		}
	}
	return ""
}
