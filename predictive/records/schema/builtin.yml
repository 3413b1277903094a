# The built-in schema. A base's records/schema.yml has the same form and extends it.
fields:
  title: {required: true}
  statement:
  summary:
  status_note:
  tags: {many: true}
  parts: {type: parts}
  untestable:
  date: {type: date}
  number: {type: integer}
  version: {type: integer}
  formerly: {many: true}
  history: {type: any}

kinds:
  LIT:
    label: Work
    folder: literature
    statuses: [Active, Proposed, Deferred, Unavailable, Unfetched, Rejected, Superseded]
    fields:
      authors: {type: person, many: true}
      more_authors: {type: boolean}
      first_author:
      year: {type: integer}
      published: {type: date}
      doi:
      arxiv:
      url:
      venue:
      volume:
      issue:
      pages:
      edition: {type: any}
      chapter: {type: any}
      series: {type: any}
      titleaddon:
      translators: {type: person, many: true}
      language: {type: any}
      publisher:
      isbn:
      editors: {type: person, many: true}
      type:
      citekey:
      keywords: {many: true}
  NOTE:
    label: Reading
    folder: readings
    statuses: [Read, Skimmed, Unread, Superseded]
    fields:
      paper: {to: LIT, required: true}
  THEORY:
    label: Theory
    folder: theories
    statuses: [Active, Proposed, Deferred, Rejected, Superseded]
    fields:
      promote_when:
  CLAIM:
    label: Claim
    folder: claims
    statuses: [Active, Proposed, Deferred, Rejected, Superseded]
    fields:
      role: {choices: [thesis, counter, granted, disclaimed, supposed]}
      warrant: {choices: [demonstrated, empirical, interpretive]}
      defeated_if:
  QUESTION:
    label: Question
    folder: questions
    statuses: [Open, Answered, Dissolved, Deferred, Superseded]

# A relation is allowed on every kind. Without `to`, its target may be of any kind.
relations:
  rests_on: {converse: supports, depends: true, to: [CLAIM, THEORY, NOTE]}
  grounds: {converse: supports, depends: true, to: [THEORY, LIT, NOTE, CLAIM]}
  uses: {converse: used_by, depends: true}
  presupposes: {converse: presupposed_by, depends: true}
  source: {to: [LIT, NOTE], meaning: source}
  reported_in: {converse: reports, to: [LIT, NOTE], meaning: source}
  corroborates: {converse: corroborated_by, meaning: support}
  illustrates: {converse: illustrated_by, meaning: support}
  objects_to: {converse: objected_by, meaning: objection}
  undercuts: {converse: undercut_by, meaning: opposition}
  counterexample_to: {converse: countered_by, meaning: counterexample}
  corrects: {converse: corrected_by, meaning: opposition}
  concludes: {converse: argued_by, meaning: route}
  answers: {converse: answered_by, to: [QUESTION]}
  bears_on: {converse: bearing}
  refines: {converse: refined_by}
  extends: {converse: extended_by}
  variant_of: {converse: variants}
  substitutes_for: {converse: substituted_by}
  integrates: {converse: integrated_by}
  superseded_by: {converse: supersedes}
  explains: {converse: explained_by}
  complements: {converse: complements}
  rivals: {converse: rivals, meaning: opposition}
  compared_against: {converse: compared_against}
