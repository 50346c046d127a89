-- The byte offsets of every 2,000th character of UTF-8 text, and of its end.
create or replace function ledger_data.marks(p_body bytea) returns integer[]
language plpgsql immutable as $$
declare
    v_body bytea := p_body || ''::bytea;  -- fetches a stored value once
    v_size integer := length(v_body);
    v_marks integer[] := array[0];
    v_at integer := 0;
    v_end integer;
begin
    while v_at < v_size loop
        -- Enough bytes for 2,000 characters of any width, cut between characters.
        v_end := least(v_at + 8004, v_size);
        while v_end < v_size and get_byte(v_body, v_end) & 192 = 128 loop
            v_end := v_end - 1;
        end loop;
        v_at := v_at + octet_length(left(convert_from(substring(v_body from v_at + 1 for v_end - v_at), 'UTF8'), 2000));
        v_marks := v_marks || v_at;
    end loop;
    return v_marks;
end
$$;
