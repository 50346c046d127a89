-- After new publications: renews the claims whose quotes they hold, and outdates the others.
create or replace function ledger_data.renew(p_tenant text, p_actor text, p_publication_nos bigint[]) returns void
language plpgsql as $$
declare
    e ledger_data.entry := ledger_data.open_entry(p_tenant, p_actor);
    v_proposals ledger_data.proposal[] := array(
        select (c.record_no, 'accepted', null, d.reviewed)::ledger_data.proposal
        from ledger_data.publications p
        join ledger_data.claims c on c.tenant_id = p.tenant_id and c.document_id = p.document_id
        cross join ledger_data.latest_decision(p_tenant, c.record_no, null) d
        where p.tenant_id = p_tenant and p.record_no = any(p_publication_nos)
            and case d.state
                when 'accepted' then true
                -- Looking back through every publication is only worth it if this one could change the answer.
                when 'outdated' then p.published_at < d.outdated_at or ledger_data.holds_quote(p.revision_no, row(c.*))
            end
    );
begin
    perform ledger_data.record_decisions(e, ledger_data.whole_reading(p_tenant), 'publication', v_proposals);
    perform ledger_data.enqueue(p_tenant, 'project', array(select claim_no from unnest(v_proposals)));
    perform ledger_data.enqueue_names(p_tenant, p_publication_nos);
end
$$;
