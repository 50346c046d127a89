create or replace function ledger_data.retract(p_kind text, p_targets text[], p_reason text, p_actor text) returns integer
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_copies text[] := ledger_data.copies_of(ledger.tenant(), ledger.scopes(), p_kind, p_targets);
    v_count integer;
begin
    v_count := ledger_data.record_withdrawal('retract', p_kind, p_targets || v_copies, p_reason, p_actor);
    return v_count + ledger_data.withdraw_borrowed('retract', p_kind, p_targets || v_copies, p_actor);
end
$$;
call ledger_data.expose('ledger_data.retract', '{ledger_service}');
