create or replace view ledger.lineage with (security_invoker) as
select r.tenant_id, (v.fact).fact_id, v.subject_id, v.predicate, k.object_id, k.value, (v.fact).score,
    ledger_data.version_id(w.known) as version_id, k.claim_id, c.confidence, k.weight, k.strength, k.source_id,
    c.document_id as source_document_id, c.revision as source_revision, c.span_start, c.span_end,
    (select width_bucket(c.span_start, t.page_starts) from ledger_data.revisions t
        where t.tenant_id = r.tenant_id and t.record_no = c.revision_no) as page,
    (select ledger_data.excerpt(t.body, t.marks, c.span_start, c.span_end) from ledger_data.revisions t
        where t.tenant_id = r.tenant_id and t.record_no = c.revision_no) as quote,
    c.extractor_version, ledger_data.episode_id(c.document_id, c.revision) as episode_id, c.event_id,
    (select min(published_at) from ledger_data.publications p
        where p.tenant_id = r.tenant_id and p.revision_no = c.revision_no) as published_at,
    k.claim_id = (v.fact).claim_ids[1] as is_foremost, k.unit, k.stance, k.witness, (v.fact).belief,
    (v.fact).is_contested
from ledger_data.present() r,
    ledger_data.judged_values(r, null, p_all => true) v,
    unnest(v.claims) w,
    lateral (select (w.known).*) k,
    lateral (select * from ledger_data.claims c where c.tenant_id = r.tenant_id and c.record_no = k.claim_no offset 0) c
where v.status = 'current' and w.status = 'live';

comment on view ledger.lineage is 'From each current fact to its evidence. Exactly one row for each live claim.';
comment on column ledger.lineage.score is 'The fact''s score, repeated on each of its rows.';
comment on column ledger.lineage.is_foremost is
    'True on exactly one row of each fact: its first claim_id. Filter on it to count or sum over facts.';
comment on column ledger.lineage.episode_id is 'The key to episodes and revisions. Two documents may share a source_revision.';
comment on column ledger.lineage.published_at is 'When the revision was first published.';
comment on column ledger.lineage.strength is 'This claim''s confidence x its source''s weight.';
grant select on ledger.lineage to ledger_analyst, ledger_service, ledger_worker;
