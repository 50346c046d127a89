-- What later publications did to these claims' quotes, as a map from claim number to the fields of a decision. Claims
-- on a document that was published only once are left out. p_new_nos are publications that have just been added. Where
-- one is its document's latest, the runs that are already on record need only one more step.
create or replace function ledger_data.sightings(p_tenant text, p_claim_nos bigint[], p_new_nos bigint[]) returns jsonb
language plpgsql stable as $$
declare
    v_republished jsonb := (
        select jsonb_object_agg(document_id, true)
        from (select distinct document_id from ledger_data.claims where tenant_id = p_tenant and record_no = any(p_claim_nos)) d
        where exists (select from ledger_data.publications where tenant_id = p_tenant and document_id = d.document_id offset 1)
    );
begin
    if v_republished is null then
        return null;
    end if;
    return (
        select jsonb_object_agg((s.claim).record_no, jsonb_build_object(
            'runs', s.runs, 'outdated_at', s.runs -> -1 -> 'outdated_at',
            'renewed_at', seen.renewed_at, 'stated_renewed_at', seen.stated_renewed_at,
            'is_reworded', s.runs -> -1 ->> 'outdated_at' is not null and not g.has_list
                and not ledger_data.is_table_row((s.claim).claim_id, (s.claim).extractor_version)
                and ledger_data.find_quote(g.revision_no, s.claim) is not null
        ))
        from (
            select array_agg(row(c.*)::ledger_data.claims) as claims, array_agg(known.runs) as runs,
                known.runs is not null as goes_on, p.*
            from ledger_data.claims c
            cross join lateral (
                select record_no as publication_no, revision_no, published_at, is_stated, claim_ids is not null as has_list
                from ledger_data.publications
                where tenant_id = p_tenant and document_id = c.document_id order by published_at desc, record_no desc limit 1
            ) p
            left join ledger_data.runs_before(
                p_tenant, c.record_no, c.document_id, ledger_data.is_table_row(c.claim_id, c.extractor_version), p_new_nos
            ) known on p.publication_no = any(p_new_nos)
            where c.tenant_id = p_tenant and c.record_no = any(p_claim_nos) and v_republished ? c.document_id
            group by 3, p.publication_no, p.revision_no, p.published_at, p.is_stated, p.has_list
        ) g,
            lateral (
                select claim, case when g.goes_on
                    then ledger_data.next_runs(runs, (claim).valid_from, g.published_at, g.is_stated, is_made) else runs
                end as runs
                from (
                    select unnest(g.claims) as claim,
                        unnest(case when g.goes_on then g.runs else ledger_data.follow_publications(g.claims) end) as runs,
                        unnest(case when g.goes_on then ledger_data.still_made(g.publication_no, g.claims) end) as is_made
                ) paired
                offset 0
            ) s,
            lateral (
                -- The first publication of a later run renews the claim too.
                select max(coalesce(renewed_at, case when n > 1 then observed_at end)) as renewed_at,
                    max(coalesce(stated_renewed_at, case when n > 1 and observed_is_stated then observed_at end))
                        as stated_renewed_at
                from rows from (jsonb_to_recordset(s.runs) as (
                    observed_at timestamptz, observed_is_stated boolean, renewed_at timestamptz, stated_renewed_at timestamptz
                )) with ordinality run (observed_at, observed_is_stated, renewed_at, stated_renewed_at, n)
            ) seen
    );
end
$$;
