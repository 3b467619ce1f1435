//! Text that C is given to own.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::ptr;

use flowexpr::Data;

/// UTF-8 text that the caller owns, and gives back unchanged to `flowexpr_string_free`.
#[repr(C)]
pub struct Text {
    /// The bytes, with a NUL after them.
    data: *const c_char,
    /// How many there are, without that NUL.
    length: usize,
}

impl Text {
    /// Gives the address of text that stays the library's, and its length if that is wanted. No text counts as "".
    pub fn lend(text: Option<&Self>, length: Option<&mut MaybeUninit<usize>>) -> *const c_char {
        if let Some(length) = length {
            length.write(text.map_or(0, |text| text.length));
        }
        text.map_or(c"".as_ptr(), |text| text.data)
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        if !self.data.is_null() {
            let bytes =
                ptr::slice_from_raw_parts_mut(self.data.cast::<u8>().cast_mut(), self.length + 1);
            // SAFETY: `From<String>` made these bytes as a box.
            drop(unsafe { Box::from_raw(bytes) });
        }
    }
}

impl Default for Text {
    fn default() -> Self {
        Self {
            data: ptr::null(),
            length: 0,
        }
    }
}

impl From<String> for Text {
    fn from(mut text: String) -> Self {
        let length = text.len();
        text.reserve_exact(1);
        text.push('\0');
        Self {
            data: Box::into_raw(text.into_bytes().into_boxed_slice()).cast(),
            length,
        }
    }
}

impl From<Data> for Text {
    fn from(json: Data) -> Self {
        json.to_string().into()
    }
}

/// Frees the text and leaves `string` empty. It may be empty already, or NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_string_free(string: Option<&mut Text>) {
    drop(string.map(std::mem::take));
}
