-- A record's scopes once its document has gone from p_old to p_new. It keeps any further scopes of its own.
create or replace function ledger_data.moved_scopes(p_scopes text[], p_old text[], p_new text[]) returns text[]
language plpgsql immutable as $$
begin
    if p_scopes = p_old then
        return p_new;
    end if;
    return ledger_data.scope_set(p_new || array(select unnest(p_scopes) except select unnest(p_old)));
end
$$;
