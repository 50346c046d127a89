-- The entities whose stored rows do not serve a reading of the present. Some may be hidden from it.
create or replace function ledger_data.stale_entities(r ledger_data.reading) returns text[]
language plpgsql stable as $$
declare
    v_marked text[] := ledger_data.entities_of(r.tenant_id, ledger_data.marked_records(r.tenant_id, p_with_new => true));
begin
    return array(select unnest(v_marked) union select u.entity_id from ledger_data.unstored_for(r) u where u.entity_id is not null);
end
$$;
