create or replace view ledger.lineage with (security_invoker) as
select tenant_id, fact_id, subject_id, predicate, object_id, value,
    case when fading is null then score when fading = '{}' then ((select ledger_data.faded_crowds()) -> fact_id -> 'score')::float8
        else ledger_data.faded(fading, statement_timestamp(), false) end as score,
    version_id, claim_id, confidence, weight, strength, source_id, source_document_id, source_revision, span_start, span_end,
    page, coalesce(quote, ledger_data.quote(tenant_id, revision_no, span_start, span_end)) as quote, extractor_version,
    episode_id, event_id, published_at, is_foremost, unit, stance, witness,
    case when fading is null then belief when fading = '{}' then ((select ledger_data.faded_crowds()) -> fact_id -> 'belief')::float8
        else ledger_data.faded(fading, statement_timestamp(), true) end as belief,
    is_contested, value #>> '{}' as value_text, ledger_data.as_number(value) as value_number, subject_name, object_name
from (
    select true as is_stored, *, null::integer as padding from ledger_data.stored_lineage
    union all
    select false, * from (
        select * from rows from (ledger_data.fresh_lineage(), generate_series(1, ledger_data.backlog_size(false)))
        offset '0'::bigint
    ) fresh
) s
where case when is_stored then tenant_id = (select ledger.tenant()) else tenant_id is not null end and (
    not is_stored
    or (select row_security_active('ledger_data.stored_lineage') and ledger_data.is_all_stored(statement_timestamp(), false, true))
    or scopes <@ (select ledger.scopes()) and not (select ledger_data.stale_numbers(false)) @> claim_no
        and (claim_no, scopes) not in (select claim_no, narrower from ledger_data.narrower_rows() where claim_no is not null)
);
comment on view ledger.lineage is 'From each current fact to its evidence. Exactly one row for each live claim.';
comment on column ledger.lineage.score is 'The fact''s score, repeated on each of its rows.';
comment on column ledger.lineage.is_foremost is
    'True on exactly one row of each fact: its first claim_id. Filter on it to count or sum over facts.';
comment on column ledger.lineage.episode_id is 'The key to episodes and revisions. Two documents may share a source_revision.';
comment on column ledger.lineage.published_at is 'When the revision was first published.';
comment on column ledger.lineage.strength is 'This claim''s confidence x its source''s weight.';
grant select on ledger.lineage to ledger_analyst, ledger_service, ledger_worker;
