-- Accepts the claims whose FactVersion has enough support, and returns the others to candidate.
create or replace function ledger_data.promote(p_record_nos bigint[]) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_fellows bigint[];
    v_changed bigint[];
    r ledger_data.reading;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    r := ledger_data.whole_reading(v_tenant);
    v_fellows := ledger_data.fellow_claims(r, p_record_nos, p_same_value => true);
    v_changed := ledger_data.record_decisions(
        ledger_data.open_entry(v_tenant, 'promote'), r, 'promote',
        ledger_data.promotions(r, v_fellows, ledger_data.verdicts(r, v_fellows))
    );
    perform ledger_data.enqueue(v_tenant, 'project', array(select unnest(p_record_nos) union select unnest(v_changed) order by 1));
end
$$;
call ledger_data.expose('ledger_data.promote', '{ledger_worker}');
