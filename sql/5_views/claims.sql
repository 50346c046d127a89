create or replace view ledger.claims with (security_invoker) as
select c.tenant_id, c.claim_id, c.scopes as policy_scope, coalesce(d.state, 'candidate') as state, d.reason,
    c.subject_id, c.predicate, c.object_id, c.value, c.source_id, c.document_id as source_document_id,
    c.revision as source_revision, c.span_start, c.span_end,
    (select width_bucket(c.span_start, v.page_starts) from ledger_data.revisions v
        where v.tenant_id = c.tenant_id and v.record_no = c.revision_no) as page,
    (select ledger_data.excerpt(v.body, v.marks, c.span_start, c.span_end) from ledger_data.revisions v
        where v.tenant_id = c.tenant_id and v.record_no = c.revision_no) as quote,
    c.extractor_version, c.event_id, c.valid_from, c.valid_from_precision, c.valid_to, c.valid_to_precision,
    c.confidence, d.observed_at, greatest(d.observed_at, d.renewed_at) as last_seen, d.outdated_at, c.ttl_days,
    c.description, c.qualifiers, c.recorded_at,
    (select known_at from ledger_data.seals s where s.tenant_id = c.tenant_id and s.entry_no = c.entry_no) as known_at,
    c.role, c.actor, c.flow_id, c.flow_template, c.flow_version,
    ledger_data.stance_of(c.stance, c.grounding, c.valid_from) as stance, c.unit
from ledger_data.claims c
cross join lateral (
    -- One relation to the planner, which orders the joins of only eight at a time, and badly beyond that.
    select latest.state, latest.reason, latest.renewed_at, latest.outdated_at, first.observed_at
    from ledger_data.first_observed(c.tenant_id, c.revision_no, c.observed_at, c.observed_is_stated, c.observed_is_given) first
    left join ledger_data.renewed_decision(
        c.tenant_id, c.record_no, c.document_id, ledger_data.is_table_row(c.claim_id, c.extractor_version), null
    ) latest on true
    offset 0
) d
where c.tenant_id = (select ledger.tenant()) and ledger_data.within(c.scopes, (select ledger.scopes()));

comment on view ledger.claims is 'Every assertion, with its evidence and its current state. One row for each claim.';
comment on column ledger.claims.policy_scope is 'Its own scopes and its document''s. A reader must hold all of them.';
comment on column ledger.claims.state is 'candidate, accepted, rejected, retracted or outdated.';
comment on column ledger.claims.reason is 'The reason for its latest decision.';
comment on column ledger.claims.predicate is 'As written, like the ids. Facts resolve aliases and merges.';
comment on column ledger.claims.value is 'Text, a number or a boolean, as JSON. value #>> ''{}'' gives plain text.';
comment on column ledger.claims.span_start is 'In Unicode code points from 0.';
comment on column ledger.claims.span_end is 'Excluded.';
comment on column ledger.claims.page is 'Where the span starts, from 1, if the document has pages.';
comment on column ledger.claims.valid_to is 'Excluded. A claim valid to "2024" has 2025-01-01 and precision year.';
comment on column ledger.claims.last_seen is 'observed_at, or the latest later publication that holds the quote.';
comment on column ledger.claims.stance is 'holds: true when said. began: started at valid_from, and may have ended. denied: not so.';
comment on column ledger.claims.known_at is 'Ledger time: given after commit, and null until then.';
comment on column ledger.claims.flow_id is 'The instance that made it: default for ingest, which has no template, and null for a plain append.';
comment on column ledger.claims.flow_version is 'The version of flow_template that the instance was running.';
grant select on ledger.claims to ledger_analyst, ledger_service, ledger_worker;
