schema: [schema.graphqls]
exec: { package: exec, filename: graph/exec/generated.go }
model: { package: model, filename: graph/model/generated.go }

# Every resolver takes all the parents of its level at once. With no file name here, gqlgen writes no
# resolver stubs: they live in graph/, in files named by topic, and the compiler lists what is missing.
resolver: { batch: true }

omit_complexity: true
omit_root_models: true
omit_gqlgen_version_in_file_notice: true
skip_mod_tidy: true
skip_validation: true

# A type with the name of one in the schema is bound to it. A field that it lacks gets a resolver.
autobind:
  - github.com/docket/docket/graph/model
  - github.com/docket/docket/store/admin
  - github.com/docket/docket/store/attachment
  - github.com/docket/docket/store/board
  - github.com/docket/docket/store/catalog
  - github.com/docket/docket/store/comment
  - github.com/docket/docket/store/issue
  - github.com/docket/docket/store/project
  - github.com/docket/docket/store/sprint
  - github.com/docket/docket/store/user

models:
  # Scalars
  ID: { model: [github.com/docket/docket/graph/model.Ref, github.com/docket/docket/store.ID] }
  Date: { model: github.com/docket/docket/store.Date }
  DateTime: { model: github.com/docket/docket/graph/model.DateTime }
  Int: { model: github.com/docket/docket/graph/model.Int }
  Node: { model: github.com/docket/docket/graph/model.Node }
  SpaceRole: { model: github.com/docket/docket/store/access.Role }

  # People and catalogs
  UpsertUserInput: { model: github.com/docket/docket/store/user.UpsertInput }
  StatusCategory: { model: github.com/docket/docket/store/catalog.Category }
  CustomFieldType: { model: github.com/docket/docket/store/catalog.FieldType }
  CustomFieldOption: { model: github.com/docket/docket/store/catalog.Option }
  CustomFieldOptionInput: { model: github.com/docket/docket/store/catalog.OptionInput }
  CustomFieldValueInput: { model: github.com/docket/docket/store/field.Input }
  DeleteStatusInput: { model: github.com/docket/docket/store/admin.DeleteInput }
  DeleteIssueTypeInput: { model: github.com/docket/docket/store/admin.DeleteInput }
  DeleteLinkTypeInput: { model: github.com/docket/docket/store/admin.DeleteInput }
  DeleteWorkflowInput: { model: github.com/docket/docket/store.ByRef }
  DeleteUserInput: { model: github.com/docket/docket/store.ByRef }
  PurgeIssueInput: { model: github.com/docket/docket/store.ByRef }
  StatusMappingInput: { model: github.com/docket/docket/store/issue.StatusMapping }

  # Projects, boards and sprints
  CreateProjectInput: { model: github.com/docket/docket/store/project.CreateInput }
  UpdateProjectInput: { model: github.com/docket/docket/store/project.UpdateInput }
  DeleteProjectInput: { model: github.com/docket/docket/store.ByRef }
  BoardColumn: { model: github.com/docket/docket/store/board.Column }
  BoardColumnInput: { model: github.com/docket/docket/store/board.ColumnInput }
  CreateBoardInput: { model: github.com/docket/docket/store/board.CreateInput }
  UpdateBoardInput: { model: github.com/docket/docket/store/board.UpdateInput }
  DeleteBoardInput: { model: github.com/docket/docket/store.ByRef }
  SprintState: { model: github.com/docket/docket/store/sprint.State }
  CreateSprintInput: { model: github.com/docket/docket/store/sprint.CreateInput }
  UpdateSprintInput: { model: github.com/docket/docket/store/sprint.UpdateInput }
  StartSprintInput: { model: github.com/docket/docket/store.ByRef }
  CompleteSprintInput: { model: github.com/docket/docket/store/admin.EndSprintInput }
  DeleteSprintInput: { model: github.com/docket/docket/store/admin.EndSprintInput }

  # Issues
  IssueFilter: { model: github.com/docket/docket/store/issue.Filter }
  IdFilter: { model: github.com/docket/docket/store/issue.IDFilter }
  IssueOrder: { model: github.com/docket/docket/store/issue.Order }
  IssueOrderField: { model: github.com/docket/docket/store/issue.OrderField }
  OrderDirection: { model: github.com/docket/docket/store/issue.Direction }
  IssueGrouping: { model: github.com/docket/docket/store/issue.Grouping }
  IssueGroup: { model: github.com/docket/docket/store/issue/query.Group }
  SearchSource: { model: github.com/docket/docket/store/search.Source }
  IssuePatch: { model: github.com/docket/docket/store/issue.Patch }
  CreateIssueInput: { model: github.com/docket/docket/store/issue.CreateInput }
  CreateIssuesInput: { model: github.com/docket/docket/store/issue.CreateManyInput }
  UpdateIssueInput: { model: github.com/docket/docket/store/issue.UpdateInput }
  UpdateIssuesInput: { model: github.com/docket/docket/store/issue.UpdateManyInput }
  MoveIssueInput: { model: github.com/docket/docket/store/issue.MoveInput }
  MoveIssuePayload: { model: github.com/docket/docket/store/issue.Moved }
  DeleteIssueInput: { model: github.com/docket/docket/store.ByRef }
  RestoreIssueInput: { model: github.com/docket/docket/store.ByRef }
  TransferIssueInput: { model: github.com/docket/docket/store/issue.TransferInput }

  # Saved views
  View: { model: github.com/docket/docket/store/view.View }
  ViewOrder: { model: github.com/docket/docket/store/issue.Order }
  CreateViewInput: { model: github.com/docket/docket/store/view.CreateInput }
  UpdateViewInput: { model: github.com/docket/docket/store/view.UpdateInput }
  DeleteViewInput: { model: github.com/docket/docket/store.ByRef }

  # Around an issue
  Activity: { model: github.com/docket/docket/store/activity.Activity }
  ActivityKind: { model: github.com/docket/docket/store/change.ActivityKind }
  ActivityFilter: { model: github.com/docket/docket/store/activity.Filter }
  ActivityValue: { model: github.com/docket/docket/store/activity.Value }
  CreateCommentInput: { model: github.com/docket/docket/store/comment.CreateInput }
  UpdateCommentInput: { model: github.com/docket/docket/store/comment.UpdateInput }
  DeleteCommentInput: { model: github.com/docket/docket/store.ByRef }
  IssueLink: { model: github.com/docket/docket/store/link.End }
  LinkIssuesInput: { model: github.com/docket/docket/store/link.CreateInput }
  UnlinkIssuesInput: { model: github.com/docket/docket/store/link.DeleteInput }
  CreateAttachmentInput: { model: github.com/docket/docket/store/attachment.CreateInput }
  UpdateAttachmentInput: { model: github.com/docket/docket/store/attachment.UpdateInput }
  DeleteAttachmentInput: { model: github.com/docket/docket/store.ByRef }

  # Workspaces and the tracker connector
  Workspace: { model: github.com/docket/docket/store/ledger.Workspace }
  WorkspaceRole: { model: github.com/docket/docket/store/access.Role }
  TrackerKind: { model: github.com/docket/docket/store/ledger.Kind }
  TrackerItem: { model: github.com/docket/docket/store/ledger.Item }
  TrackerStatus: { model: github.com/docket/docket/store/ledger.Status }
  TrackerBinding: { model: github.com/docket/docket/store/ledger.Binding }
  TrackerReading: { model: github.com/docket/docket/store/ledger.Reading }
  TrackerItemWrites: { model: github.com/docket/docket/store/ledger.ItemWrites }
  DeadLetter: { model: github.com/docket/docket/store/ledger.DeadLetter }
  TrackerEvent: { model: github.com/docket/docket/store/ledger.Event }
  TrackerEventKind: { model: github.com/docket/docket/store/ledger.EventKind }
  SetTrackerCredentialsInput: { model: github.com/docket/docket/connector.CredentialsInput }
  RemoveTrackerCredentialsInput: { model: github.com/docket/docket/store/ledger.RemoveCredentialInput }
  BindTrackerInput: { model: github.com/docket/docket/connector.BindInput }
  UnbindTrackerInput: { model: github.com/docket/docket/store/ledger.UnbindInput }
  SetTrackerEnabledInput: { model: github.com/docket/docket/store/ledger.SwitchInput }
  FileTrackerItemInput: { model: github.com/docket/docket/connector.FileInput }
  FileTrackerItemPayload: { model: github.com/docket/docket/connector.Filing }
  CommentOnTrackerItemInput: { model: github.com/docket/docket/connector.CommentInput }
  UpdateTrackerItemInput: { model: github.com/docket/docket/connector.UpdateInput }
  RetryDeadLetterInput: { model: github.com/docket/docket/store/ledger.DeadLetterInput }
  DiscardDeadLetterInput: { model: github.com/docket/docket/store/ledger.DeadLetterInput }

  # Live changes
  Change: { model: github.com/docket/docket/store/change.Entry }
  ChangeKind: { model: github.com/docket/docket/store/change.Kind }
