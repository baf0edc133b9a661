// Package upgrade tests that today's Docket opens what the first release, 7cf5a41, stored.
//
// tools/upgrade-fixture.sh had that release live through testdata/story.txt, and saved its backup, its export
// and its responses. In the tenant acme, the story leaves these issues:
//
//	WEB-1   Backlog      never moved; its sprint was deleted, and it went to Sprint 3
//	WEB-2   Done         To Do, In Progress, Code Review, Done; has every field, comments, a link and attachments
//	WEB-3   In Progress  In Progress, Done, and reopened after Sprint 1 was completed, in which it stayed
//	WEB-4   Done         In Progress, Done, In Progress, Done; joined Sprint 1 after its start
//	WEB-5   Done         created so, and has no change of status
//	WEB-6   Code Review  created In Progress; carried over from Sprint 1 to Sprint 2
//	WEB-7   Cancelled    straight from Backlog
//	WEB-8   In Progress  went to Doing (STARTED), which was then deleted and replaced
//	WEB-9   Verified     went there while its category was STARTED, which has since become DONE
//	WEB-10  To Do        passed through Spike (STARTED), which has since been deleted
//	WEB-11  Backlog      every field edited; five edits of the description, one to nothing and one to an earlier text
//	WEB-12  Backlog      in the trash, with its child WEB-13
//	WEB-14  Backlog      deleted and restored; WEB-15 was purged
//	WEB-17  Done         dragged there from Backlog, in one change
//	OPS-1   In Progress  started as WEB-16, and transferred
//	OPS-2   To Do        filed by the workspace ops, which heard three changes to it
//	OPS-3   Cancelled    filed and cancelled by that workspace
//	OLD-1   Closed       imported as DONE into a second space, OLD-2 as STARTED and OLD-5 as TODO; OLD is archived
//
// Sprint 1 is completed, Sprint 2 active and Sprint 3 planned. The tenant globex has the same space and a WEB of its own,
// whose WEB-1 went through To Do to In Progress.
package upgrade
