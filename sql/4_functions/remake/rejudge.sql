-- Judges stored claims again after the rules have changed: their runs here, and the rest as for a new claim.
create or replace function ledger_data.rejudge(p_claim_nos bigint[]) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_proposals ledger_data.proposal[];
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    select array(
        select (n, 'accepted', 'its publications were read again, under new rules', d.reviewed)::ledger_data.proposal
        from unnest(p_claim_nos) n, ledger_data.latest_decision(v_tenant, n, null) d
        where d.state in ('accepted', 'outdated')
    ) into v_proposals;
    perform ledger_data.record_decisions(
        ledger_data.open_entry(v_tenant, 'remake'), ledger_data.whole_reading(v_tenant), 'remake', v_proposals
    );
    perform ledger_data.enqueue(v_tenant, 'promote', p_claim_nos);
end
$$;
call ledger_data.expose('ledger_data.rejudge', '{ledger_worker}');
