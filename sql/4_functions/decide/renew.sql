-- After new publications: renews the claims that they still make, and outdates the others.
create or replace function ledger_data.renew(p_tenant text, p_actor text, p_publication_nos bigint[]) returns void
language plpgsql as $$
declare
    e ledger_data.entry := ledger_data.open_entry(p_tenant, p_actor);
    v_listed jsonb;
    v_made bigint[] := '{}';
    v_proposals ledger_data.proposal[] := '{}';
    v_changed bigint[];
    p record;
begin
    for p in
        select record_no, document_id, revision_no, published_at, is_stated, claim_ids is not null as has_list
        from ledger_data.publications where tenant_id = p_tenant and record_no = any(p_publication_nos)
    loop
        select jsonb_object_agg(id, true) into v_listed
        from (select unnest(claim_ids) as id from ledger_data.publications where tenant_id = p_tenant and record_no = p.record_no) listed;
        -- Of a table, only the rows that came or went need a closer look. That keeps the lock short.
        select v_made || array_agg(record_no) filter (where is_listed or not fits and state = 'accepted'),
            v_proposals || array_agg((record_no, 'accepted', null, reviewed)::ledger_data.proposal) filter (where not fits)
        into v_made, v_proposals
        from (
            select c.record_no, c.is_listed, d.state, d.reviewed, case
                when c.is_listed and (c.is_row and d.state = 'accepted' or d.runs is not null) then f.fits
                -- A file that is read otherwise may have made the claim after all.
                when p.has_list and c.is_row and c.revision_no <> p.revision_no then f.fits
                else false
            end as fits
            from (
                select record_no, revision_no, valid_from, v_listed ? claim_id is true as is_listed,
                    ledger_data.is_table_row(claim_id, extractor_version) as is_row
                from ledger_data.claims where tenant_id = p_tenant and document_id = p.document_id offset 0
            ) c
            cross join ledger_data.latest_decision(p_tenant, c.record_no, null) d
            cross join ledger_data.fits_runs(d.runs, c.valid_from, p.published_at, p.is_stated, c.is_listed) f
            where d.state in ('accepted', 'outdated')
            offset 0
        ) looked_at;
    end loop;
    v_changed := ledger_data.record_decisions(e, ledger_data.whole_reading(p_tenant), 'publication', v_proposals, p_publication_nos);
    -- A claim that is only seen again has no new decision, but its fact has a new age.
    perform ledger_data.enqueue(p_tenant, 'project', array(select distinct unnest(v_changed || v_made) order by 1));
    perform ledger_data.enqueue_names(p_tenant, p_publication_nos);
end
$$;
