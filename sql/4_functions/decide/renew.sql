-- After new publications: renews the claims that they still make, and outdates the others.
create or replace function ledger_data.renew(p_tenant text, p_actor text, p_publication_nos bigint[]) returns void
language plpgsql as $$
declare
    e ledger_data.entry := ledger_data.open_entry(p_tenant, p_actor);
    v_proposals ledger_data.proposal[] := array(
        select (c.record_no, 'accepted', null, d.reviewed)::ledger_data.proposal
        from ledger_data.publications p
        join ledger_data.claims c on c.tenant_id = p.tenant_id and c.document_id = p.document_id
        cross join ledger_data.latest_decision(p_tenant, c.record_no, null) d
        where p.tenant_id = p_tenant and p.record_no = any(p_publication_nos) and d.state in ('accepted', 'outdated')
    );
begin
    perform ledger_data.enqueue(p_tenant, 'project', ledger_data.record_decisions(
        e, ledger_data.whole_reading(p_tenant), 'publication', v_proposals, p_publication_nos
    ));
    perform ledger_data.enqueue_names(p_tenant, p_publication_nos);
end
$$;
