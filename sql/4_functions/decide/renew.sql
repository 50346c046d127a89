-- After new publications: renews the claims that they still make, and outdates the others.
create or replace function ledger_data.renew(p_tenant text, p_actor text, p_publication_nos bigint[]) returns void
language plpgsql as $$
declare
    e ledger_data.entry := ledger_data.open_entry(p_tenant, p_actor);
    v_in_both jsonb;
    v_revision_nos bigint[];
    v_asked bigint[] := '{}';
    v_repeated bigint[] := '{}';
    v_proposals ledger_data.proposal[];
    v_changed bigint[];
    p record;
begin
    for p in
        select record_no, document_id from ledger_data.publications where tenant_id = p_tenant and record_no = any(p_publication_nos)
    loop
        -- Of a table, only the rows that came or went need a look. That keeps the lock short.
        select * into v_in_both, v_revision_nos from ledger_data.rows_compared(p_tenant, p.document_id, p.record_no);
        select v_repeated || array_agg(record_no) filter (where is_row and in_both),
            v_asked || array_agg(record_no) filter (where not is_row or not coalesce(in_both, revision_no <> all(v_revision_nos)))
        into v_repeated, v_asked
        from (
            select record_no, revision_no, (v_in_both -> claim_id)::boolean as in_both,
                v_in_both is not null and ledger_data.is_table_row(claim_id, extractor_version) as is_row
            from ledger_data.claims where tenant_id = p_tenant and document_id = p.document_id
        ) c;
    end loop;
    select array_agg((n, 'accepted', null, d.reviewed)::ledger_data.proposal), v_repeated || array_agg(n) filter (where d.state = 'accepted')
    into v_proposals, v_repeated
    from unnest(v_asked) n, ledger_data.latest_decision(p_tenant, n, null) d
    where d.state in ('accepted', 'outdated');
    v_changed := ledger_data.record_decisions(e, ledger_data.whole_reading(p_tenant), 'publication', v_proposals, p_publication_nos);
    -- A claim that is only seen again has no new decision, but its fact has a new age.
    perform ledger_data.enqueue(p_tenant, 'project', array(select distinct unnest(v_changed || v_repeated) order by 1));
    perform ledger_data.enqueue_names(p_tenant, p_publication_nos);
end
$$;
