create or replace function ledger_data.lineage_rows(r ledger_data.reading, p_sides ledger_data.whole_side[])
returns setof ledger_data.lineage_row
language plpgsql stable as $$
begin
    return query
    select r.tenant_id, r.scopes, k.claim_no, f.fact_id, k.subject_id, k.predicate, k.object_id, ledger_data.version_id(w.known),
        k.claim_id, k.source_id, k.document_id, k.claim_id = f.foremost_id, f.is_contested, f.fading, f.score, f.belief,
        c.confidence, k.weight, k.strength,
        (select min(p.published_at) from ledger_data.publications p where p.tenant_id = r.tenant_id and p.revision_no = c.revision_no),
        k.value, f.subject_name, f.object_name, k.extractor_version, ledger_data.episode_id(k.document_id, c.revision),
        c.event_id, k.unit, k.stance, k.witness, c.span_start, c.span_end, width_bucket(c.span_start, t.page_starts),
        c.revision_no, c.revision,
        case when c.span_end - c.span_start <= 1000 then ledger_data.excerpt(t.body, t.marks, c.span_start, c.span_end) end
    from (
        -- Taken apart once for each side, and not for each of its claims.
        select (fact).fact_id, (fact).claim_ids[1] as foremost_id, (fact).is_contested, (fact).score, (fact).belief,
            (fact).subject_name, (fact).object_name, ledger_data.fading_to_copy(fading) as fading, unnest(claims) as claim
        from unnest(p_sides) where status = 'current'
    ) f,
        lateral (select (f.claim).*) w,
        lateral (select (w.known).*) k,
        lateral (select * from ledger_data.claims where tenant_id = r.tenant_id and record_no = k.claim_no offset 0) c,
        lateral (select * from ledger_data.revisions where tenant_id = r.tenant_id and record_no = c.revision_no offset 0) t
    where w.status = 'live';
end
$$;
